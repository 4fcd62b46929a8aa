/* A writer or a reader over a serializer that is already open. */
#ifndef CORE_HOST_SERIALIZER_SERIALIZER_H
#define CORE_HOST_SERIALIZER_SERIALIZER_H

#include <sheaf/serializer.h>

/* Each takes `plugin`, even on failure, and passes on a NULL. */
struct sheaf_writer *writer_new(struct sheaf_ctx *plugin, struct sheaf_output *out);
struct sheaf_reader *reader_new(struct sheaf_ctx *plugin, struct sheaf_input *in);

#endif
