/* One packet: checking its header, and turning its body into records. */
#ifndef CORE_KINDS_TRACE_PACKET_H
#define CORE_KINDS_TRACE_PACKET_H

#include <sheaf/trace.h>

/* Memory that serves packet after packet. Start from zeroes. */
struct bytes {
    uint8_t *at;
    size_t capacity;
};

struct records {
    struct bytes unpacked;
    int64_t *time;
    uint32_t *context;
    size_t time_capacity, context_capacity;
};

static inline uint32_t packet_wire_type(const struct sheaf_packet *packet)
{
    return packet->compression & 0xFFFF;
}

/* Fills in the default layout, and refuses sizes that are negative or past the limits. */
int packet_check(struct sheaf_ctx *ctx, struct sheaf_packet *packet);
/* `codec` must report its failures to `ctx`. */
int packet_decode(struct sheaf_ctx *ctx, struct sheaf_ctx *codec, const struct sheaf_packet *packet,
                  struct records *records);
void records_free(struct records *records);

#endif
