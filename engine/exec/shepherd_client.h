/* The runner's side of its shepherds: starting one, and talking to it. */
#ifndef ENGINE_EXEC_SHEPHERD_CLIENT_H
#define ENGINE_EXEC_SHEPHERD_CLIENT_H

#include "engine/exec/protocol.h"
#include "engine/settings/settings.h"
#include <sheaf/text.h>
#include <sys/types.h>

/* What all of a runner's shepherds are started with. */
struct shepherds {
    struct sheaf_ctx *ctx;
    int program; /* kept open, so that an upgrade in mid-run does not change it */
    int epoll;   /* reports a channel of shepherd N as N * CHANNELS + channel */
    struct sheaf_text shell_words;
    char **arguments;
    struct sheaf_text variables; /* their environment, each followed by a NUL */
    const char *token;           /* set before the first start; a shepherd's own adds its number */
};

/* Call shepherds_free() even if this fails. */
int shepherds_init(struct shepherds *all, struct sheaf_ctx *ctx, const struct exec_settings *given,
                   char *const *environment);
const char *shepherds_getenv(const struct shepherds *all, const char *name);
void shepherds_free(struct shepherds *all);

enum channel { CHANNEL_SOCKET, CHANNEL_STDOUT, CHANNEL_STDERR, CHANNELS };

struct shepherd {
    const struct shepherds *all;
    uint32_t number;
    pid_t pid;         /* 0 until one is needed */
    int fds[CHANNELS]; /* -1 while closed */
};

/* Sends a START of these strings, with `input` unless it is -1. It fills in the first three fields
 * of the order. */
int shepherd_start_task(struct shepherd *self, const struct sheaf_text *strings, struct order order,
                        int input);
void shepherd_stop_task(const struct shepherd *self);
/* Returns whether it got that many bytes, as it does unless the shepherd has died. */
bool shepherd_receive(const struct shepherd *self, void *bytes, size_t length);
void shepherd_close_output(struct shepherd *self);
/* Tells it to go. */
void shepherd_dismiss(struct shepherd *self);
/* The same, returning once it and all below it have gone. */
int shepherd_end(struct shepherd *self);

#endif
