/* One step, ready to be made into tasks. */
#ifndef ENGINE_PLAN_STEPS_STEP_H
#define ENGINE_PLAN_STEPS_STEP_H

#include "engine/plan/steps/views.h"
#include "engine/plan/template/pattern.h"
#include "engine/plan/template/scope.h"

/* A step's templates, in the order that they are filled: each may name the paths before it. */
enum step_part {
    PART_INPUT,
    PART_USE,
    PART_OUTPUT,
    PART_VARIABLE,
    PART_DIRECTORY,
    PART_WRAPPER,
    PART_COMMAND
};

struct step_template {
    enum step_part part;
    struct pattern pattern;
    bool was_empty; /* a value in it has been, and that was said */
};

/* Codes of the sheets' names, without repeats. */
struct name_list {
    uint32_t *at;
    size_t count, capacity;
};

/* Start from zeroes. */
struct step {
    uint32_t task; /* of the source */
    struct step_template *templates;
    size_t count, capacity;
    struct name_list named, in_id;
    struct view view;      /* of all that it names */
    uint32_t first, tasks; /* that it has become */
};

/* What making a pipeline's tasks takes. */
struct pipeline {
    struct sheaf_ctx *ctx;
    const struct sheaf_workflow *source;
    const char *command; /* for every step; NULL to use each one's own */
    enum sheaf_files files;
    struct sheets sheets;
    struct scope scope;
    struct views views;
    struct sheaf_workflow *flow; /* that is being made */
};

/* step.c. Free the step even if this fails. */
int step_prepare(struct pipeline *pipeline, struct step *step, uint32_t task);
void step_free(struct step *step);
/* Puts the place of a part before the failure on record. Returns -1. */
int step_fail_within(const struct pipeline *pipeline, const struct step *step, enum step_part part);
/* The sheets' code for a placeholder's name; SHEAF_NONE if it is not one of theirs. */
uint32_t sheet_name_of(const struct pipeline *pipeline, const struct placeholder *placeholder);
int name_list_add(struct sheaf_ctx *ctx, struct name_list *list, uint32_t name);

/* tasks.c. Adds the step's tasks, without their edges. `suffix` ends each id. */
int step_add_tasks(struct pipeline *pipeline, struct step *step, const char *suffix);

#endif
