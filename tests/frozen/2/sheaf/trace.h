/* Plugins of kind "trace" read timelines, write them, or both.
 *
 * A reader cuts its input into packets and adds them to a pool, whose threads unpack them and hand
 * the timelines to a listener. A writer is given one timeline at a time. */
#ifndef SHEAF_TRACE_H
#define SHEAF_TRACE_H

#include <sheaf/collections.h>
#include <sheaf/format.h>

/* A packet past these limits is refused before anything is allocated for it. */
#define SHEAF_MAX_RECORDS (1 << 24)
#define SHEAF_MAX_PACKET (1 << 29) /* bytes, packed or unpacked */
#define SHEAF_MAX_THREADS 256

/* The context of a rank that is doing nothing. */
#define SHEAF_IDLE 0

SHEAF_BEGIN_DECLS

/* From time[i] until the next record, the rank is in context[i]. A rank may come as several
 * timelines, each continuing the last. The host owns it; later releases may add fields. */
struct sheaf_timeline {
    uint64_t packet; /* its place in the stream, from 0 */
    int64_t rank;
    size_t count; /* at most SHEAF_MAX_RECORDS */
    const int64_t *time;
    const uint32_t *context;
};

/* What is known of a run beyond its timelines. Context t + 1 is the latest attempt at task t, and
 * higher ones are attempts since replaced. Durations are in seconds, and negative if unknown.
 * The host owns it; later releases may add fields. */
struct sheaf_figures {
    bool live;
    uint32_t tasks, done, failed, blocked, running, pending;
    uint32_t jobs;

    /* The run began, paused, resumed... and ended at these times: an even number, ascending. */
    const int64_t *sittings;
    size_t sitting_times;
    double elapsed; /* pauses left out */

    /* The latest plan, and how long its tasks have taken. */
    double predicted, lower_bound, actual;

    /* What the slots did, summed over all of them. A task of several cores counts as many. */
    double working; /* on tasks that are done or running */
    double wasted;  /* on attempts that failed or were cut short */
    double queued;  /* empty, while a worker that had work stood in the scheduler's queue */
    double waiting; /* idle, and needed again later */
    double tail;    /* idle for the rest of a sitting */

    /* The chain of dependent tasks that took longest, as contexts, parents first. */
    struct sheaf_span critical_path;
    double critical_time;

    /* By context: the runtime that the plan assumed, CPU time, and peak memory in bytes. */
    const float *expected, *cpu_time, *peak_memory;

    const char *advice; /* a sentence or two on what to change */

    /* Since ABI 2. Core-seconds that runners held, and that attempts at tasks took of those. */
    double held, used;
    bool stopped; /* tasks are left to run, and it is certain that nothing is about to run them */
    bool cut_off; /* a sitting's end is not on record, so `elapsed` is the least that it can be */
    const char *directory; /* of the run, as a word for the shell */
    /* By context: the bytes and the time limit that its task was given, if any. */
    const float *memory, *timeout;
    const uint32_t *cores;   /* by context: the slots that it filled */
    const uint32_t *blocker; /* by context: that of a failed task which blocks its task, or 0 */
    const uint8_t *ending;   /* by context: an enum sheaf_ending, from <sheaf/run.h> */
};

/* What a trace's numbers stand for. A reader completes it before it adds the first packet. The
 * host owns it; later releases may add fields. */
struct sheaf_legend {
    const char *title;               /* the input's name; set by the host */
    int64_t tick;                    /* nanoseconds in a unit of time; 1 unless set */
    bool signed_contexts;            /* contexts are shown as 32-bit signed numbers */
    const struct sheaf_figures *run; /* NULL unless the trace is of a run directory */
    struct sheaf_labels *labels;
};

enum sheaf_label {
    /* Of a rank. */
    SHEAF_LABEL_HOST,
    SHEAF_LABEL_SLOT,
    /* Of a context. */
    SHEAF_LABEL_NAME,
    SHEAF_LABEL_KIND,
    SHEAF_LABEL_COMMAND,
    SHEAF_LABEL_RESULT,  /* if it did not fail: "done", or else why it is not, as "running" */
    SHEAF_LABEL_FAILURE, /* why it failed */
    SHEAF_LABEL_OUTPUT,  /* the last that it printed; only for the first few failures */
};

/* Labels the next rank or context, from 0, with a copy of `text`. NULL and "" mean none. */
int sheaf_label_add(struct sheaf_ctx *ctx, struct sheaf_legend *legend, enum sheaf_label label,
                    const char *text);
size_t sheaf_label_count(const struct sheaf_legend *legend, enum sheaf_label label);
/* NULL if there is none. Any index is allowed. */
const char *sheaf_label(const struct sheaf_legend *legend, enum sheaf_label label, int64_t index);
/* A context's number as people should see it. */
int64_t sheaf_context_number(const struct sheaf_legend *legend, uint32_t context);

/* The pool. */

struct sheaf_packet;

/* Turns a packet's unpacked bytes into its `count` records. It runs on one of the pool's threads,
 * with a context that is good for failures and memory only. */
typedef int sheaf_decode_fn(struct sheaf_ctx *ctx, const struct sheaf_packet *packet,
                            const uint8_t *bytes, int64_t *time, uint32_t *context);

struct sheaf_packet {
    size_t size; /* sizeof(struct sheaf_packet), so that it can grow */
    int64_t rank;
    int64_t count;        /* of records */
    int64_t begin, end;   /* the times of the first and last record */
    uint32_t compression; /* the low 16 bits are a codec's wire type; the rest is a version */
    int64_t length;       /* of the body */
    const void *body;     /* copied; NULL if it comes next in the pool's input */
    /* Leave both zero for HPCToolkit's pairs of a 32-bit delta and a context, big-endian. */
    sheaf_decode_fn *decode;
    int64_t unpacked; /* the body's length once unpacked */
};

/* No two of these calls overlap. Only `timeline` is required. */
struct sheaf_listener {
    size_t size; /* sizeof(struct sheaf_listener), so that it can grow */
    void *data;
    uint32_t threads; /* 0 for one per processor */
    bool in_order;    /* hold each timeline back until those before it have been handed on */

    /* On the caller's thread, before the first timeline; or at the end of a sound, empty trace. */
    int (*begin)(struct sheaf_ctx *ctx, void *data, const struct sheaf_legend *legend);
    /* On one of the pool's threads, whose context this is. The arrays last until it returns. */
    int (*timeline)(struct sheaf_ctx *ctx, void *data, const struct sheaf_timeline *timeline);
    /* On the caller's thread, once the others have ended, if `begin` was called and succeeded. It
     * is called after a failure too. */
    int (*end)(struct sheaf_ctx *ctx, void *data);
    /* On the caller's thread: this packet, counted from 0, was damaged or did not arrive. All the
     * packets before it have been handed on. */
    void (*failed)(void *data, uint64_t packet, const char *why);
};

struct sheaf_pool;

/* The listener is copied and the input, which may be NULL, is borrowed. */
struct sheaf_pool *sheaf_pool_new(struct sheaf_ctx *ctx, struct sheaf_input *in,
                                  const struct sheaf_listener *listener);
struct sheaf_legend *sheaf_pool_legend(struct sheaf_pool *pool);
/* Says that packets follow, and how many (0 if that is unknown). From now on a failure's message
 * names the packet. */
void sheaf_pool_announce(struct sheaf_pool *pool, uint64_t packets);
/* Queues a packet, waiting while the queue is full. After -1, add no more. */
int sheaf_pool_add(struct sheaf_pool *pool, const struct sheaf_packet *packet);
/* Waits for what is queued, ends the threads and frees the pool. A failure recorded in `ctx` is
 * taken to be that of the next packet. Returns -1 with the earliest failure, given its place. */
int sheaf_pool_finish(struct sheaf_pool *pool);

/* The plugin. At least one of read and write is required. */
struct sheaf_trace_format {
    /* As for a workflow format, except that `head` may be short: a pipe is read only until some
     * plugin matches. */
    enum sheaf_match (*match)(const char *suffix, const char *head, size_t length);
    /* Adds the input's packets. The host puts the input's name before a failure. */
    int (*read)(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_pool *pool);

    /* `begin` and `end` are optional. `write` may be called on any thread, one at a time, so open
     * other plugins in `begin`. The legend lasts until `end` returns. */
    int (*begin)(struct sheaf_ctx *ctx, const struct sheaf_legend *legend,
                 struct sheaf_output *out);
    int (*write)(struct sheaf_ctx *ctx, const struct sheaf_legend *legend,
                 const struct sheaf_timeline *timeline, struct sheaf_output *out);
    int (*end)(struct sheaf_ctx *ctx, const struct sheaf_legend *legend, struct sheaf_output *out);
};

#define SHEAF_TRACE(operations, ...) SHEAF_PLUGIN(SHEAF_KIND_TRACE, operations, __VA_ARGS__)

/* For programs of your own. */

/* Decodes a file, or standard input for "-". `format` is "NAME[,key=value...]", "" to tell from
 * the input, or NULL to do as the `trace_from` setting says, which by default is the same. */
int sheaf_trace_read(struct sheaf_ctx *ctx, const char *path, const char *format,
                     const struct sheaf_listener *listener);

/* Fills in a listener that writes what it hears to a file, or standard output for "-". The file is
 * replaced once `end` succeeds. A NULL `format` means the `trace_to` setting. */
struct sheaf_trace_writer;
struct sheaf_trace_writer *sheaf_trace_writer_new(struct sheaf_ctx *ctx, const char *path,
                                                  const char *format,
                                                  struct sheaf_listener *listener);
/* Accepts NULL. */
void sheaf_trace_writer_free(struct sheaf_trace_writer *writer);

SHEAF_END_DECLS
#endif
