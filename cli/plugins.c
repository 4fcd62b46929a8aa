/* sheaf plugins: what is installed, and tools for writing more. */
#include "cli/plugins.h"
#include <string.h>

static enum sheaf_kind parse_kind(struct sheaf_ctx *ctx, const char *word)
{
    if (kind_named(word))
        return kind_named(word);
    SHEAF_AUTOTEXT struct sheaf_text kinds = {0};
    for (enum sheaf_kind kind = 1; kind_name(kind); kind++)
        sheaf_text_printf(&kinds, "%s%s", kinds.length ? ", " : "", kind_name(kind));
    if (sheaf_text_get(ctx, &kinds))
        sheaf_fail(ctx, "\"%s\" is not a kind of plugin; the kinds are %s", word, kinds.data);
    return 0;
}

static int list(struct sheaf_ctx *ctx, struct sheaf_output *out, const struct call *call)
{
    bool json = flag_value(call, "json");
    if (call->operand_count == 0)
        return plugins_list(ctx, out, 0, NULL, json);
    if (call->operand_count > 1)
        return sheaf_fail(ctx, "plugins did not expect \"%s\"; write KIND/NAME, with a slash",
                          call->operands[1]);
    SHEAF_AUTOFREE char *copy = sheaf_strdup(ctx, call->operands[0]);
    char *name = copy;
    enum sheaf_kind kind = copy ? parse_kind(ctx, strsep(&name, "/")) : 0;
    return kind ? plugins_list(ctx, out, kind, name && *name ? name : NULL, json) : -1;
}

static int dispatch(struct sheaf_ctx *ctx, struct sheaf_output *out, const struct call *call)
{
    const char *action = call->operand_count ? call->operands[0] : "";
    if (strcmp(action, "new") == 0) {
        if (call->operand_count != 3)
            return sheaf_fail(ctx, "plugins new needs KIND and NAME; see sheaf plugins --help");
        enum sheaf_kind kind = parse_kind(ctx, call->operands[1]);
        return kind ? plugins_new(ctx, out, kind, call->operands[2]) : -1;
    }
    if (strcmp(action, "check") == 0) {
        if (call->operand_count != 2)
            return sheaf_fail(ctx, "plugins check needs one FILE; see sheaf plugins --help");
        SHEAF_AUTOFREE const char **samples = flag_values(ctx, call, "sample");
        bool may_submit = flag_value(call, "submit");
        return samples ? plugins_check(ctx, out, call->operands[1], samples, may_submit) : -1;
    }
    return list(ctx, out, call);
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    struct sheaf_output *out = sheaf_output_open(ctx, "-");
    int status = out ? dispatch(ctx, out, call) : -1;
    if (status < 0) {
        sheaf_output_discard(out);
        return -1;
    }
    return sheaf_output_close(out) < 0 ? -1 : status;
}

static const struct flag flags[] = {
    {"json", 0, NULL, "Write the list as JSON"},
    {"sample", 0, "TEXT",
     "For check: an input that a format or trace plugin can read, a path that a locality plugin "
     "knows, or an argument for making a split; may repeat"},
    {"submit", 0, NULL, "For check: let an executor submit two short jobs"},
    {0}};

const struct command plugins_command = {
    .name = "plugins",
    .operands = "[KIND[/NAME]] | new KIND NAME | check FILE",
    .summary = "List the installed plugins, start a new one, or check one",
    .examples = "sheaf plugins\nsheaf plugins clusterer/horizontal\n"
                "sheaf plugins new packer mypacker\nsheaf plugins check mypacker/mypacker.so\n",
    .most_operands = 3,
    .flags = flags,
    .run = run,
};
