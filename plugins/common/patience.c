#include "patience.h"
#include <sheaf/plugin.h>
#include <unistd.h>

enum { LONGEST_WAIT = 30 };

bool backoff_wait(struct sheaf_ctx *ctx, struct backoff *backoff)
{
    if (backoff->waited >= sheaf_option_real(ctx, "patience"))
        return false;
    if (backoff->waited == 0)
        sheaf_warn(ctx, "%s does not answer; trying for %s", sheaf_name(ctx),
                   sheaf_show_duration(sheaf_option_real(ctx, "patience")).text);
    unsigned seconds =
        backoff->waited < LONGEST_WAIT ? (unsigned)backoff->waited + 1 : LONGEST_WAIT;
    backoff->waited += seconds;
    return sleep(seconds) == 0;
}

void note_no_room(struct sheaf_ctx *ctx, const struct sheaf_command *command, bool *noted)
{
    SHEAF_AUTOTEXT struct sheaf_text line = {0};
    sheaf_command_explain(command, &line);
    if (!*noted && !line.failed)
        sheaf_note(ctx, "no more jobs are taken for now: %s", line.data);
    *noted = true;
}
