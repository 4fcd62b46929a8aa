/* The records of a native block, before compression.
 *
 * Samples come at a steady step, on a clock that is often coarser than its unit, and use few
 * contexts. So a record is stored as how far its delta is from the usual one, and each byte of
 * those numbers has a plane of its own, in which the compressor finds long runs and few symbols.
 *
 *   0  u64  grain: every delta is a multiple of it
 *   8  u64  step: the usual delta, in grains
 *   16 u8   how many planes the times have, 0 to 8
 *   17 u8   how many the contexts have, 0 to 4
 *   18      the planes, of one byte a record each, least significant first
 *
 * Differences from the step are zigzag coded, and all arithmetic is modulo 2^64. */
#ifndef PLUGINS_TRACE_NATIVE_PLANES_H
#define PLUGINS_TRACE_NATIVE_PLANES_H

#include <sheaf/trace.h>

size_t planes_bound(size_t count);
/* Returns how many bytes it wrote. */
size_t planes_encode(const struct sheaf_timeline *timeline, uint8_t *bytes);
sheaf_decode_fn planes_decode;

#endif
