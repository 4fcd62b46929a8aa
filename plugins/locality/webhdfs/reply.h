/* The JSON that a NameNode answers with. */
#ifndef PLUGINS_LOCALITY_WEBHDFS_REPLY_H
#define PLUGINS_LOCALITY_WEBHDFS_REPLY_H

#include <sheaf/locality.h>
#include <sheaf/text.h>

/* Adds the blocks in a reply to either operation. Returns 1, or 0 if it is no such reply. */
int reply_read_blocks(struct sheaf_ctx *ctx, const struct sheaf_text *body, uint32_t file,
                      struct sheaf_blocks *blocks);

/* Both are "" if the reply is no RemoteException, and cut short if they are long. */
struct remote_exception {
    char name[128], message[512];
};
struct remote_exception reply_read_exception(const struct sheaf_text *body);

#endif
