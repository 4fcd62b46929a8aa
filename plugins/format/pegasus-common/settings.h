/* What one place (a job, a catalog entry, a site) says about the tasks that it applies to. Catalogs
 * may follow the jobs, so this is kept compactly until the whole workflow has been read. */
#ifndef PEGASUS_COMMON_SETTINGS_H
#define PEGASUS_COMMON_SETTINGS_H

#include <sheaf/text.h>
#include <sheaf/workflow.h>

/* Pegasus counts memory in these. */
#define MEGABYTE 1048576.0

#define ENV_PROGRAM "/usr/bin/env"
#define DEFAULT_SHELL "/bin/bash"

enum { NUMBER_FIELDS = SHEAF_TASK_TRIES + 1, STREAMS = 3 };

enum text_setting {
    SETTING_ENV = 1,  /* NAME=value */
    SETTING_PROPERTY, /* key=value */
    SETTING_SITE,
    SETTING_PROGRAM,
    SETTING_ARGUMENTS,  /* quoted for the shell */
    SETTING_OPEN_QUOTE, /* in the arguments; its text is empty */
    SETTING_CONTAINER,
    SETTING_SUBWORKFLOW,    /* its file */
    SETTING_CONDOR_DAG,     /* the sub-workflow is one; its text is empty */
    SETTING_UNSET_VARIABLE, /* its name */
    SETTING_SIZE,           /* the profile clusters.size, which is a property too */
    SETTING_NUM,            /* clusters.num */
    SETTING_COLLAPSE,       /* their older names */
    SETTING_BUNDLE,
    TEXT_SETTINGS,
};

/* A fallback counts only if no place gives the number outright. */
enum strength { OUTRIGHT, FALLBACK };

/* Start from zeroes. Running out of memory shows in `records.failed`. */
struct settings {
    struct sheaf_text records;
    uint32_t profiles;
};

void settings_add_text(struct settings *settings, enum text_setting what, const char *text);
void settings_add_pair(struct settings *settings, enum text_setting what, const char *key,
                       const char *value);
void settings_add_number(struct settings *settings, enum sheaf_number_field field,
                         enum strength strength, double value);
void settings_clear(struct settings *settings);
void settings_free(struct settings *settings);

/* The last of each setting that has been applied. Start from zeroes. */
struct outcome {
    const char *text[TEXT_SETTINGS];
    double number[NUMBER_FIELDS];
    bool given[NUMBER_FIELDS], given_outright[NUMBER_FIELDS];
};

/* Applies `records`, which end at a NUL, over `outcome`, and returns what follows that NUL. If
 * there is a `flow`, variables and properties are appended to `task`. */
const char *settings_apply(const char *records, struct outcome *outcome,
                           struct sheaf_workflow *flow, uint32_t task);

#endif
