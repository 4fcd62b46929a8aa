#include "engine/kinds/detect.h"
#include "core/host/state.h"
#include <ctype.h>
#include <string.h>
#include <strings.h>

static int take_sample(struct sheaf_input *in, struct sample *sample)
{
    const char *name = sheaf_input_name(in), *head;
    size_t end = strlen(name);
    if (end > 3 && strcasecmp(name + end - 3, ".gz") == 0)
        end -= 3;
    size_t start = end;
    while (start > 0 && name[start - 1] != '.' && name[start - 1] != '/')
        start--;
    if (start > 0 && name[start - 1] == '.' && end - start < sizeof sample->suffix)
        for (size_t i = start; i < end; i++)
            sample->suffix[i - start] = (char)tolower((unsigned char)name[i]);

    ssize_t length = sheaf_input_peek(in, SAMPLE_BYTES, &head);
    if (length < 0)
        return -1;
    sample->length = length < SAMPLE_BYTES ? (size_t)length : SAMPLE_BYTES;
    memcpy(sample->head, head, sample->length);
    return 0;
}

struct sheaf_ctx *plugin_detect(struct sheaf_ctx *ctx, enum sheaf_kind kind, struct sheaf_input *in,
                                match_fn *match, const void *purpose)
{
    struct sample sample = {.purpose = purpose};
    struct sheaf_names *names = take_sample(in, &sample) == 0 ? plugins_installed(ctx, kind) : NULL;
    const char *surest = NULL;
    int best = 0;
    for (uint32_t i = 0; i < sheaf_names_count(names); i++) {
        struct isolated attempt;
        struct sheaf_ctx *quiet = context_isolate(&attempt, ctx);
        struct instance loaded = {.module = module_find(quiet, kind, sheaf_names_text(names, i))};
        quiet->instance = &loaded;
        int sureness = loaded.module ? match(quiet, &sample) : 0;
        if (loaded.module && sureness > best) {
            best = sureness;
            surest = loaded.module->entry.name;
        }
        /* One broken plugin must not stop the others, but the file may have been its own. */
        if (sheaf_fault(quiet) == SHEAF_FAULT_SYSTEM)
            context_adopt_failure(ctx, quiet);
        else if (!loaded.module)
            sheaf_warn(ctx, "%s", sheaf_error(quiet));
    }
    sheaf_names_free(names);
    return surest && !sheaf_fault(ctx) ? sheaf_open_named(ctx, kind, surest) : NULL;
}
