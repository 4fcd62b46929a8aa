#include "columns.h"
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define PREFIX "sheaf."

static const char *const known_names[ROLE_OTHER] = {
    [ROLE_ID] = "id",           [ROLE_COMMAND] = "command", [ROLE_AFTER] = "after",
    [ROLE_RUNTIME] = "runtime", [ROLE_KIND] = "kind",       [ROLE_LABEL] = "label",
    [ROLE_SITE] = "site",       [ROLE_CORES] = "cores",     [ROLE_MEMORY] = "memory",
    [ROLE_GPUS] = "gpus",       [ROLE_INPUTS] = "inputs",   [ROLE_TIMEOUT] = "timeout",
    [ROLE_RETRIES] = "retries", [ROLE_ENV] = "env",         [ROLE_WORKDIR] = "workdir",
    [ROLE_WRAPPER] = "wrapper", [ROLE_OUTPUTS] = "outputs", [ROLE_USES] = "uses",
};

/* What other tools call the same things. */
static const struct {
    const char *name;
    enum role role;
} synonyms[] = {
    {"cmd", ROLE_COMMAND},      {"parent", ROLE_AFTER},       {"parents", ROLE_AFTER},
    {"deps", ROLE_AFTER},       {"depends", ROLE_AFTER},      {"needs", ROLE_AFTER},
    {"requires", ROLE_AFTER},   {"dependencies", ROLE_AFTER}, {"time", ROLE_RUNTIME},
    {"duration", ROLE_RUNTIME}, {"walltime", ROLE_RUNTIME},   {"cpus", ROLE_CORES},
    {"threads", ROLE_CORES},    {"mem", ROLE_MEMORY},         {"gpu", ROLE_GPUS},
};

char *column_name(char *cell)
{
    return sheaf_trim(cell + strspn(cell, "#"));
}

static bool has_prefix(const char *name)
{
    return strncasecmp(name, PREFIX, strlen(PREFIX)) == 0;
}

enum role column_role(const char *name)
{
    const char *key = has_prefix(name) ? name + strlen(PREFIX) : name;
    enum role role = ROLE_ID;
    while (role < ROLE_OTHER && strcasecmp(key, known_names[role]) != 0)
        role++;
    return role < ROLE_TIMEOUT || key != name ? role : ROLE_OTHER;
}

bool column_is_wanted(const struct sheaf_workflow *flow, const char *name)
{
    return name[strspn(name, "0123456789./")] && sheaf_workflow_wants(flow, name);
}

const struct column *columns_find_bare(const struct columns *columns, enum role role)
{
    for (size_t i = 0; i < columns->count; i++)
        if (strcasecmp(columns->at[i].name, known_names[role]) == 0)
            return &columns->at[i];
    return NULL;
}

static void warn_of_key(const struct rows *rows, const char *name)
{
    const char *nearest = sheaf_nearest(name + strlen(PREFIX), known_names, ROLE_OTHER);
    sheaf_warn(rows->ctx, "%s:%s: column \"%s\" is kept only as text; %s%s%s",
               sheaf_input_name(rows->in), sheaf_show_integer((int64_t)rows->line).text, name,
               nearest ? "did you mean \"" PREFIX : "sheaf has no such key", nearest ? nearest : "",
               nearest ? "\"?" : "");
}

/* What may follow a name without changing its sense. "time_point" and "after_care" are others. */
static bool is_mere_ending(const char *rest)
{
    static const char *const endings[] = {"",    "on",      "id", "ids",   "s",  "sec", "seconds",
                                          "min", "minutes", "h",  "hours", "mb", "gb"};
    rest += strspn(rest, " _-.");
    for (size_t i = 0; i < SHEAF_COUNT_OF(endings); i++)
        if (strcasecmp(rest, endings[i]) == 0)
            return true;
    return *rest == '(' || *rest == '[';
}

/* Words that data has columns for, and that only happen to be near one of ours. */
static bool is_ordinary(const char *word, bool has_template)
{
    static const char anywhere[] = " comment comments codes cases level levels labels memo memoir "
                                   "runtype routine alter altered aster ";
    static const char among_values[] = " time duration parent parents needs requires threads core "
                                       "input cmd commands ";
    char spaced[20];
    snprintf(spaced, sizeof spaced, " %s ", word);
    return strstr(anywhere, spaced) || (has_template && strstr(among_values, spaced));
}

/* The known column that a name was perhaps meant to be: "comand", "Memory (GB)", "depends_on". */
static enum role intended_role(const char *name, bool has_template)
{
    char word[16] = "";
    for (size_t i = 0; i < sizeof word - 1 && isalpha((unsigned char)name[i]); i++)
        word[i] = (char)tolower((unsigned char)name[i]);
    if (!is_mere_ending(name + strlen(word)) || is_ordinary(word, has_template))
        return ROLE_OTHER;
    for (size_t i = 0; i < SHEAF_COUNT_OF(synonyms); i++)
        if (strcmp(word, synonyms[i].name) == 0)
            return synonyms[i].role;

    /* Too many real words are a letter away from the short names, as "size" is from "site". */
    const char *nearest = sheaf_nearest(word, known_names, ROLE_TIMEOUT);
    return nearest && strlen(nearest) > 4 && *nearest == *word ? column_role(nearest) : ROLE_OTHER;
}

/* A column that is silently ignored would run tasks out of order, or with the wrong resources. */
static int check_spelling(const struct columns *columns, const struct rows *rows, bool has_template)
{
    for (size_t i = 0; i < columns->count; i++) {
        const char *name = columns->at[i].name;
        if (columns->at[i].role != ROLE_OTHER || columns->at[i].is_wanted)
            continue;
        if (has_prefix(name))
            warn_of_key(rows, name);
        enum role meant = intended_role(name, has_template);
        if (meant == ROLE_OTHER || columns->of[meant])
            continue;
        if (!has_template && (meant == ROLE_COMMAND || meant == ROLE_AFTER))
            return ROWS_FAIL(rows, "unknown column \"%s\"; did you mean \"%s\"?", name,
                             known_names[meant]);
        if (!has_template || (meant != ROLE_INPUTS && meant != ROLE_COMMAND && meant != ROLE_LABEL))
            sheaf_warn(rows->ctx, "%s:%s: column \"%s\" is kept only as text; did you mean \"%s\"?",
                       sheaf_input_name(rows->in), sheaf_show_integer((int64_t)rows->line).text,
                       name, known_names[meant]);
    }
    return 0;
}

static enum role role_in(const struct columns *columns, const char *name)
{
    for (enum role role = ROLE_OUTPUTS; columns->have_files && role <= ROLE_USES; role++)
        if (strcasecmp(name, known_names[role]) == 0)
            return role;
    return columns->are_text ? ROLE_OTHER : column_role(name);
}

static int add_column(struct columns *columns, const struct rows *rows,
                      const struct sheaf_workflow *flow, struct sheaf_names *seen)
{
    char *name = column_name(rows_cell(rows, columns->count));
    struct column *column = &columns->at[columns->count++];
    column->role = role_in(columns, name);
    column->is_wanted = *name && sheaf_workflow_wants(flow, name);
    bool as_known = column->role != ROLE_OTHER && !has_prefix(name);
    column->name = sheaf_strdup(rows->ctx, as_known ? known_names[column->role] : name);
    /* Beside sheaf.memory, a bare memory is the user's own. */
    struct column *rival = column->role == ROLE_OTHER ? NULL : columns->of[column->role];
    if (rival)
        (as_known ? column : rival)->role = ROLE_OTHER;
    if (column->role != ROLE_OTHER)
        columns->of[column->role] = column;
    if (!column->name)
        return -1;

    for (char *c = name; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    if (*name && sheaf_names_find(seen, name, strlen(name)) != SHEAF_NONE)
        return ROWS_FAIL(rows, "the header has two columns named \"%s\"", column->name);
    return sheaf_names_add(seen, name, strlen(name)) == SHEAF_NONE ? -1 : 0;
}

static int check_is_header(const struct columns *columns, const struct rows *rows,
                           bool has_template)
{
    bool any_known = false, any_word = false, any_wanted = false;
    for (size_t i = 0; i < columns->count; i++) {
        const char *name = columns->at[i].name;
        double number;
        any_known |= columns->at[i].role != ROLE_OTHER;
        any_wanted |= columns->at[i].is_wanted;
        any_word |= *name && !sheaf_parse_real(name, &number);
    }
    if (!any_word)
        return ROWS_FAIL(rows, "this row holds no names; add a header that names the columns, or "
                               "give --from table,header=none and write {1}, {2}");
    if (!any_known && !has_template)
        return ROWS_FAIL(rows, "the header has no \"command\" column; add one, or say what to run "
                               "for each row with --command");
    if (!any_known && !any_wanted && !columns->are_text)
        sheaf_warn(rows->ctx,
                   "%s:%s: this line is taken for the header, though the template uses none of its "
                   "names; if it is a task, add --from table,header=none",
                   sheaf_input_name(rows->in), sheaf_show_integer((int64_t)rows->line).text);
    return 0;
}

int columns_read(struct columns *columns, const struct rows *rows,
                 const struct sheaf_workflow *flow)
{
    bool has_template = sheaf_workflow_has_template(flow);
    columns->at = sheaf_alloc(rows->ctx, rows->reach, sizeof *columns->at);
    struct sheaf_names *seen = sheaf_names_new(rows->ctx);
    int status = columns->at && seen ? 0 : -1;
    while (status == 0 && columns->count < rows->reach)
        status = add_column(columns, rows, flow, seen);
    sheaf_names_free(seen);
    if (status < 0 || (!columns->are_text && check_spelling(columns, rows, has_template) < 0))
        return -1;
    return check_is_header(columns, rows, has_template);
}

int columns_number(struct columns *columns, struct sheaf_ctx *ctx, size_t count)
{
    columns->at = sheaf_alloc(ctx, count, sizeof *columns->at);
    for (; columns->at && columns->count < count; columns->count++)
        columns->at[columns->count] =
            (struct column){sheaf_asprintf(ctx, "%zu", columns->count + 1), ROLE_OTHER, false};
    return sheaf_fault(ctx) ? -1 : 0;
}

bool columns_are_repeated(const struct columns *columns, const struct rows *rows)
{
    for (size_t i = 0; i < columns->count; i++)
        if (strcasecmp(rows_cell(rows, i), columns->at[i].name) != 0)
            return false;
    return columns->count > 1;
}

char *columns_cell(const struct columns *columns, const struct rows *rows, enum role role)
{
    const struct column *column = columns->of[role];
    return column ? rows_cell(rows, (size_t)(column - columns->at)) : NULL;
}

void columns_free(struct columns *columns)
{
    for (size_t i = 0; i < columns->count; i++)
        free(columns->at[i].name);
    free(columns->at);
}
