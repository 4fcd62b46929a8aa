#include "engine/exec/caller.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

uint64_t origin_of_id(const char *id)
{
    return XXH3_64bits(id, strlen(id)) | UINT64_C(1) << 63;
}

uint64_t origin_of_added(uint32_t task)
{
    return task + UINT64_C(1);
}

void caller_export(const struct caller *caller, struct sheaf_text *variables)
{
    sheaf_text_printf(variables,
                      CALLER_VARIABLE "=%" PRIx64 ".%" PRIx64 ".%" PRIx64 ".%" PRIx64 ".%x.%x.%x%c",
                      caller->member, caller->mark, caller->origin, caller->life, caller->slot,
                      caller->attempt, caller->depth, '\0');
}

static uint64_t take_hex(char **text)
{
    uint64_t value = strtoull(*text, text, 16);
    *text += **text == '.';
    return value;
}

struct caller caller_of_self(const char *run_path)
{
    const char *run = getenv(RUN_VARIABLE);
    char *text = getenv(CALLER_VARIABLE);
    SHEAF_AUTOFREE char *real = run && text ? realpath(run, NULL) : NULL;
    struct caller caller = {0};
    if (!real || strcmp(real, run_path) != 0)
        return caller;
    caller.member = take_hex(&text);
    caller.mark = take_hex(&text);
    caller.origin = take_hex(&text);
    caller.life = take_hex(&text);
    caller.slot = (uint32_t)take_hex(&text);
    caller.attempt = (uint32_t)take_hex(&text);
    caller.depth = (uint32_t)take_hex(&text);
    return caller;
}
