/* A campaign's workers: those that were requested, and those that the scheduler lists. */
#ifndef ENGINE_DISPATCH_WORKERS_H
#define ENGINE_DISPATCH_WORKERS_H

#include "engine/dispatch/request.h"

/* Start from zeroes, and free `at`. Only the holder of the lease writes it. */
struct requested {
    struct requested_worker *at; /* by number */
    size_t count, capacity;
    /* The claims and marks there were at the last submission, and how many submissions in a row
     * have been made at that figure. */
    uint32_t progress, submissions;
    /* From requested_count_arrivals(), over all workers. */
    uint32_t arrivals, departures;
};

int requested_read(struct campaign *campaign, struct requested *requested);
int requested_write(struct campaign *campaign, const struct requested *requested);
int requested_count_arrivals(struct campaign *campaign, struct requested *requested);
/* Writes a worker's first ticket, and says that it has arrived. */
int ticket_arrive(struct campaign *campaign, const struct ticket *ticket);
/* A worker's word that it will claim nothing more. */
int ticket_depart(struct campaign *campaign, const struct ticket *ticket);
bool ticket_has_departed(const struct campaign *campaign, const struct ticket *ticket);

/* Start from zeroes. */
struct workers {
    struct worker_list listed;
    struct requested requested; /* read after the scheduler answered */

    /* Those that may yet claim something. */
    uint32_t queued, held, running;
    uint32_t standing_by; /* standbys, until they set to work */
    uint32_t remaining;   /* all that have not ended, even if they have departed */
};

/* Asks the scheduler. */
int workers_list(struct campaign *campaign, struct workers *workers, enum patience patience);
void workers_free(struct workers *workers);

bool worker_has_departed(const struct requested *requested, const struct sheaf_worker *worker);
bool worker_is_standing_by(const struct workers *workers, const struct sheaf_worker *worker);
bool worker_is_live(const struct workers *workers, const struct sheaf_worker *worker);
uint32_t workers_live(const struct workers *workers);
/* The latest attempt that is listed, or NULL: of a worker, under any id for NULL; or of a ticket's.
 */
const struct sheaf_worker *workers_latest(const struct workers *workers, uint32_t number,
                                          const char *id);
const struct sheaf_worker *workers_find(const struct workers *workers, const struct ticket *ticket);
/* Whether the attempt may still have processes. The ticket must be older than the list. */
bool workers_include(const struct workers *workers, const struct ticket *ticket);

/* The exit statuses of a worker's script that could not get as far as sheaf. */
enum { EXIT_NO_DIRECTORY = SHEAF_EXIT_NO_DIRECTORY, EXIT_NO_PROGRAM, EXIT_SETUP_FAILED };
/* That of one that met a fault of the system. */
enum { EXIT_FAULT = 3 };
/* Adds the hosts on which listed workers ended with any of those, separated by commas. Returns how
 * many there are, or -1. */
int workers_bad_hosts(struct sheaf_ctx *ctx, const struct workers *workers,
                      struct sheaf_text *text);
/* Says why the last worker that failed to start did so. Returns 1, or 0 if none is known to have.
 */
int workers_explain(struct campaign *campaign, const struct workers *workers,
                    struct sheaf_text *text);

#endif
