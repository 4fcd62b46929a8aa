/* Telling the user of a flag that a command took but did not use. */
#include "cli/cli.h"
#include "engine/settings/choices.h"

void note_idle_storage_flags(struct sheaf_ctx *ctx)
{
    static const enum sheaf_kind kinds[] = {SHEAF_KIND_SERIALIZER, SHEAF_KIND_CODEC};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (choice_is_flag(ctx, kinds[i]) && !choice_was_opened(ctx, kinds[i]))
            note_idle_choice(ctx, kinds[i], "only sheaf run stores a plan");
}
