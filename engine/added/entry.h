/* What the docket records. doc/internals/added-tasks.md describes how the entries work together. */
#ifndef ENGINE_ADDED_ENTRY_H
#define ENGINE_ADDED_ENTRY_H

#include "engine/added/coder.h"
#include "engine/exec/caller.h"
#include "engine/rundir/owner.h"
#include "engine/rundir/run.h"

/* The terms on which added tasks run: those of the latest `sheaf open` or `sheaf run`. */
struct charter {
    struct bytes about; /* as a campaign's */
    uint32_t slots, job_cores, attempts;
    int64_t overhead, job_time, linger, poll; /* microseconds */
    bool has_workers, has_input;
    char campaign[32]; /* the name of its workers, and of their folder */
    uint64_t inode;    /* of the run's directory, which tells a copy */
};
void code_charter(struct coder *coder, struct charter *charter);

/* What a task needs, or a worker has. */
struct shape {
    uint32_t cores, gpus, site;
    int64_t memory; /* 0 if it is not stated */
};
bool shape_holds(struct shape worker, struct shape task);

/* A runner that takes added tasks, or a worker that has been asked for. A guest is there for the
 * run's plan, and takes them besides. */
struct member {
    uint64_t key; /* its journal among those of added tasks is named after it */
    bool is_worker, is_guest, is_submitted, has_arrived;
    bool has_notice; /* it must stop */
    bool takes_any;  /* whatever its shape, since no larger one could be had */
    struct shape shape;
    uint32_t lenders;        /* its tasks that wait for others */
    int64_t requested, time; /* when it was asked for, and for how long */

    uint32_t number, attempt; /* these and `id` are a worker's */
    char id[48];
    char campaign[32];
    char process[IDENTITY_SIZE];       /* of a local runner, or of who submits a worker */
    char own_runner[RUNNER_NAME_SIZE]; /* a guest's journal in the run, which its tokens name */
};
void code_member(struct coder *coder, struct member *member);
bool member_takes(const struct member *member, struct shape task);
struct sheaf_shown member_name(uint64_t key);

/* Tasks that were added together, and so have consecutive numbers. */
struct addition {
    uint32_t first, count;
    bool is_answered; /* its adder waited for it, and passed the outcome on */
    struct caller caller;
    uint64_t content; /* tells whether a caller's retry adds the same again */

    struct bytes ids;   /* each with a NUL; none if they are to be numbered */
    struct bytes keys;  /* coded, of tasks that are also the input's; else none */
    struct bytes after; /* coded numbers of the added tasks that all of them wait for */
    struct bytes gates; /* coded tasks of the input that they wait for */
    struct bytes directory, variables; /* the latter as changes to the docket's environment */
    uint32_t umask;                    /* 1 + its adder's; 0 for its runner's */
    char serializer[64];
    struct bytes flow;
};

/* A task waits for the input's task that has this key. */
struct gate {
    uint32_t task; /* within its addition; SHEAF_NONE for all */
    struct key key;
};
void code_key(struct coder *coder, struct key *key);
void code_gate(struct coder *coder, struct gate *gate);

/* The values are stored. */
enum entry_type {
    ENTRY_CHARTER = 1, /* `charter`; the first has the environment in `bytes` */
    ENTRY_ADD,         /* `addition` */
    ENTRY_ADD_AGAIN,   /* `addition`, of which only `first`, `caller` and `variables` count */
    ENTRY_OPEN_GATE, /* the input's tasks that `task` waits for are done; `number` is their basis */
    ENTRY_CLAIM,     /* member `key` holds `task`, since second `number` of 1970 */
    ENTRY_RELEASE,   /* `task` is free after `result.attempt` attempts; `number` if it was lost */
    ENTRY_END,       /* `task` has `result`, from member `key` if it ran */
    ENTRY_RESET,     /* `task`, which had ended, is to run again */
    ENTRY_WITHDRAW,  /* whoever holds `task` is to end it */
    ENTRY_HAND_BACK, /* `task` has ended here, and from now on is only the input's */
    ENTRY_WITHDRAW_PLANNED, /* `task` of the plan whose id is `key` is not to run */
    ENTRY_FORGET,           /* what tasks with the origins in `bytes` added is not to be reused */
    ENTRY_MEMBER, /* `member` is new, or has changed; `key` is how long it took to arrive */
    ENTRY_LEAVE,  /* member `key` has gone, and holds nothing */
    ENTRY_LOOK,   /* the members were checked at time `key`; `number` if workers were then submitted
                   */
    ENTRY_CANCEL,
    ENTRY_LEND,    /* `caller` waits, so its slot is free */
    ENTRY_RECLAIM, /* it asks for the slot back, under `key` */
    ENTRY_GRANT,   /* request `key` is granted */
    ENTRY_NOTHING, /* only makes those who were about to write look again */
};

/* Its bytes are borrowed. */
struct entry {
    uint8_t type;
    uint32_t task, number;
    uint64_t key;
    struct bytes bytes;
    union {
        struct charter charter;
        struct addition addition;
        struct member member;
        struct result result;
        struct caller caller;
    };
};

/* A record is entries that take effect together. */
void record_add(struct sheaf_text *record, struct entry entry);
/* Takes the next entry from a record. Returns false, and fails the coder, if it makes no sense. */
bool record_next(struct coder *record, struct entry *entry);

#endif
