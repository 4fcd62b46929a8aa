/* Finding where the records of FASTQ and FASTA files begin. */
#ifndef PLUGINS_FORMAT_SPLITS_RECORDS_H
#define PLUGINS_FORMAT_SPLITS_RECORDS_H

#include <stdint.h>
#include <stdio.h>

/* In the order of the option's words. */
enum record { RECORD_LINE, RECORD_FASTQ, RECORD_FASTA };

/* What the first record is, past any empty lines; RECORD_LINE if it is neither of the others. */
enum record record_kind(FILE *file);
/* Where the first record at or after `offset`, which is above 0, begins; -1 if none does. */
int64_t record_after(FILE *file, enum record kind, int64_t offset);

#endif
