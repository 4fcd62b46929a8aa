#include "setup.h"

/* A function that parses only under extglob is left out: every new shell would complain of it. */
static const char export_functions[] =
    "sheaf_status=$?\n"
    "shopt -u extglob\n"
    "IFS=$'\\n'\n"
    "for sheaf_name in $(compgen -A function); do\n"
    "    (eval \"$(declare -f -- \"$sheaf_name\")\") && export -f -- \"$sheaf_name\" || true\n"
    "done 2>/dev/null\n"
    "(exit $sheaf_status)\n";

void add_setup(struct sheaf_ctx *ctx, struct sheaf_text *script)
{
    const char *setup = sheaf_option_text(ctx, "setup");
    if (setup)
        sheaf_text_printf(script, "%s\n%s", setup, export_functions);
}

void worker_script(struct sheaf_ctx *ctx, const struct sheaf_batch *batch, const char *number,
                   const char *first, struct sheaf_text *script)
{
    sheaf_text_printf(script, "#!/bin/bash\nsheaf_worker=%s\n%s%s", number, first, batch->prologue);
    if (sheaf_option_text(ctx, "setup"))
        sheaf_text_add(script, "export " SHEAF_BEFORE_SETUP "=\"$(echo $(compgen -e))\"\n");
    add_setup(ctx, script);
    sheaf_text_add(script, batch->epilogue);
}
