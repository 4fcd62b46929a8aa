/* Errors, warnings and memory: what every other header stands on.
 *
 * A call that can fail returns -1 (or NULL) and leaves one line of text in its context. The caller
 * passes the failure up, and the command line prints the text once. A context belongs to one
 * thread at a time. */
#ifndef SHEAF_CONTEXT_H
#define SHEAF_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef __cplusplus
#define SHEAF_BEGIN_DECLS                                                                          \
    extern "C" {                                                                                   \
    _Pragma("GCC visibility push(default)")
#define SHEAF_END_DECLS                                                                            \
    _Pragma("GCC visibility pop")                                                                  \
    }
#else
#define SHEAF_BEGIN_DECLS _Pragma("GCC visibility push(default)")
#define SHEAF_END_DECLS _Pragma("GCC visibility pop")
#endif

#define SHEAF_PRINTF(string, first) __attribute__((__format__(__printf__, string, first)))

#define SHEAF_COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* No task, job, name or other 32-bit index. */
#define SHEAF_NONE UINT32_MAX

SHEAF_BEGIN_DECLS

struct sheaf_ctx;

/* Whose fault a failure is. The values are the command's exit statuses. */
enum sheaf_fault {
    SHEAF_FAULT_NONE = 0,
    SHEAF_FAULT_INPUT = 2,  /* usage, configuration or input */
    SHEAF_FAULT_SYSTEM = 3, /* disk, memory, scheduler, network */
};

/* Each of these records a failure and returns -1. The first failure is kept and later ones are
 * dropped, so cleaning up cannot hide the cause. Give the place, the cause and the remedy, in
 * lower case and without a full stop. Control characters are escaped for you. */
int sheaf_fail(struct sheaf_ctx *ctx, const char *format, ...) SHEAF_PRINTF(2, 3);
/* "FILE:LINE: text". A line of 0 is left out. */
int sheaf_fail_at(struct sheaf_ctx *ctx, const char *file, uint64_t line, const char *format, ...)
    SHEAF_PRINTF(4, 5);
/* A fault of the system: "text: strerror(error)", or just the text if `error` is 0. */
int sheaf_fail_system(struct sheaf_ctx *ctx, int error, const char *format, ...) SHEAF_PRINTF(3, 4);
/* A fault of the system: "out of memory". */
int sheaf_fail_memory(struct sheaf_ctx *ctx);
/* Puts "text: " before the failure already recorded. */
int sheaf_fail_within(struct sheaf_ctx *ctx, const char *format, ...) SHEAF_PRINTF(2, 3);

enum sheaf_fault sheaf_fault(const struct sheaf_ctx *ctx);
/* The recorded failure, or "". */
const char *sheaf_error(const struct sheaf_ctx *ctx);
/* Forgets the failure, for a caller that has a way round it. */
void sheaf_recover(struct sheaf_ctx *ctx);

/* One line for the user: something that may be wrong, or a choice made on their behalf. */
void sheaf_warn(struct sheaf_ctx *ctx, const char *format, ...) SHEAF_PRINTF(2, 3);
void sheaf_note(struct sheaf_ctx *ctx, const char *format, ...) SHEAF_PRINTF(2, 3);

/* A zeroed array, never NULL for a count of 0. Release it with free(). */
void *sheaf_alloc(struct sheaf_ctx *ctx, size_t count, size_t size);
char *sheaf_strdup(struct sheaf_ctx *ctx, const char *text);
char *sheaf_asprintf(struct sheaf_ctx *ctx, const char *format, ...) SHEAF_PRINTF(2, 3);

/* Makes room for `count` elements in the array whose pointer is at `array`, at least doubling it.
 * New elements are not initialised. On failure the array is as it was. */
int sheaf_reserve(struct sheaf_ctx *ctx, void *array, size_t *capacity, size_t count, size_t size);
#define SHEAF_RESERVE(ctx, array, capacity, count)                                                 \
    ((count) <= (capacity) ? 0 : sheaf_reserve(ctx, &(array), &(capacity), count, sizeof *(array)))

/* `SHEAF_AUTOFREE char *name = ...;` is freed when it goes out of scope. */
#define SHEAF_AUTOFREE __attribute__((cleanup(sheaf_free_at)))
void sheaf_free_at(void *pointer_address);

SHEAF_END_DECLS
#endif
