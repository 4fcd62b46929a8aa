/* Taking turns to ask the scheduler and to submit. Turns are numbered files in turns/.
 *
 * Unlike a claim, a turn lapses, since its holder may be a login process whose death no node can
 * prove. Two holders at once could only submit a worker too many. */
#ifndef ENGINE_DISPATCH_TURN_H
#define ENGINE_DISPATCH_TURN_H

#include "engine/dispatch/campaign.h"

enum turn_phase { TURN_OVER, TURN_ASKING, TURN_SUBMITTING };

/* Start from zeroes and the campaign. */
struct turn {
    struct campaign *campaign;
    uint32_t number; /* the latest seen; 0 for none */
    enum turn_phase phase;
    int64_t since; /* when it was first seen, on steady_clock() */
};

/* Finds the latest turn. Returns 1 if it is another than at the last look. */
int turn_look(struct turn *turn);
/* After a look, takes the next turn if the latest is over. Returns 1 if it did. */
int turn_take(struct turn *turn);
/* Gives the turn time enough to submit. Returns 1, or 0 if it had already lapsed. */
int turn_extend(struct turn *turn);
int turn_end(struct turn *turn);

#endif
