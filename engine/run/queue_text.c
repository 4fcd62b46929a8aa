#include "engine/run/queue_text.h"
#include "core/base/printable.h"
#include <ctype.h>
#include <string.h>

enum { RANGES_SHOWN = 8 };

/* Whether the two differ only in a number at the end, which is one higher. */
static bool comes_next(const char *before, const char *id)
{
    size_t stem = strlen(before);
    while (stem > 0 && isdigit((unsigned char)before[stem - 1]))
        stem--;
    if (!before[stem] || strncmp(before, id, stem) != 0)
        return false;
    int64_t next = (int64_t)(strtoull(before + stem, NULL, 10) + 1);
    return strcmp(id + stem, sheaf_show_integer(next).text) == 0;
}

static bool is_shown(const struct sheaf_worker *worker)
{
    return worker->state != SHEAF_WORKER_ENDED && *worker->id;
}

struct range {
    const char *first, *last;
};

void describe_worker_ids(const struct worker_list *listed, struct sheaf_text *text)
{
    struct range ranges[RANGES_SHOWN];
    size_t count = 0;
    uint32_t jobs = 0, left_out = 0;
    for (size_t i = 0; i < listed->count; i++) {
        if (!is_shown(&listed->at[i]))
            continue;
        const char *id = listed->at[i].id;
        jobs++;
        if (count > 0 && comes_next(ranges[count - 1].last, id))
            ranges[count - 1].last = id;
        else if (count < RANGES_SHOWN)
            ranges[count++] = (struct range){id, id};
        else
            left_out++;
    }
    if (jobs > 0)
        sheaf_text_printf(text, "job%s ", plural(jobs));
    for (size_t i = 0; i < count; i++) {
        sheaf_text_printf(text, "%s%s", i ? ", " : "", ranges[i].first);
        if (ranges[i].last != ranges[i].first)
            sheaf_text_printf(text, " to %s", ranges[i].last);
    }
    if (left_out > 0)
        sheaf_text_printf(text, " and %s more", sheaf_show_count(left_out).text);
}

const char *unusual_wait(const struct sheaf_worker *worker)
{
    if (worker->state == SHEAF_WORKER_HELD)
        return "is held";
    return worker->state == SHEAF_WORKER_QUEUED && worker->hindered ? "waits" : NULL;
}

const char *id_to_show(const struct sheaf_worker *worker)
{
    return *worker->id ? worker->id : "to come";
}
