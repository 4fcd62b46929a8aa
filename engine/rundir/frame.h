/* The bytes of a journal: a header, then frames of one size, so damage never hides the next one. */
#ifndef ENGINE_RUNDIR_FRAME_H
#define ENGINE_RUNDIR_FRAME_H

#include "engine/rundir/run.h"

#define JOURNAL_MAGIC "sheafjnl"
enum { JOURNAL_VERSION = 1, JOURNAL_HEADER_SIZE = 320, FRAME_SIZE = 64 };

void header_encode(unsigned char *bytes, uint64_t plan_id, const struct runner_record *runner);
/* Returns the version, or 0 if the header is damaged. Only version 1 fills in the rest. */
uint32_t header_decode(const unsigned char *bytes, uint64_t *plan_id, struct runner_record *runner);

/* Frames of stamps belong to the result that follows them. */
enum frame_type { FRAME_DAMAGED, FRAME_RESULT, FRAME_CLOSE, FRAME_STAMPS };
enum { STAMPS_PER_FRAME = 6 };

/* A frame's checksum holds only in its own journal, at its own offset. */
uint64_t journal_salt(uint64_t plan_id, const char *runner_name);
void frame_encode(unsigned char *bytes, uint64_t salt, uint64_t offset, enum frame_type type,
                  const struct attempt *attempt);
enum frame_type frame_decode(const unsigned char *bytes, uint64_t salt, uint64_t offset,
                             struct attempt *attempt);

void stamps_encode(unsigned char *bytes, uint64_t salt, uint64_t offset, const uint64_t *stamps,
                   size_t count);
/* Of a frame that frame_decode() has accepted. Returns how many there are. */
size_t stamps_decode(const unsigned char *bytes, uint64_t stamps[STAMPS_PER_FRAME]);

/* Whether a result that came from a file is one that a runner could have written. */
bool result_is_sane(const struct result *result);
bool time_is_sane(int64_t microseconds);

#endif
