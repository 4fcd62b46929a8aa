/* A writer over a serializer that is already open. */
#ifndef CORE_KINDS_SERIALIZER_SERIALIZER_H
#define CORE_KINDS_SERIALIZER_SERIALIZER_H

#include <sheaf/serializer.h>

/* Takes `plugin`, even on failure, and passes on a NULL. */
struct sheaf_writer *writer_new(struct sheaf_ctx *plugin, struct sheaf_output *out);
/* Frees a writer without ending its encoding. Accepts NULL. */
void writer_discard(struct sheaf_writer *writer);

#endif
