#include "staging.h"
#include "origin.h"
#include "words.h"
#include <string.h>
#include <unistd.h>

struct file {
    uint32_t first_job; /* to use it */
    uint32_t writer;    /* a task, or SHEAF_NONE */
    uint32_t listing;   /* the last that it was in */
    bool has_replica;
};

struct staging {
    struct sheaf_ctx *ctx;
    const struct nodes *nodes;
    struct sheaf_names *names;
    struct file *files; /* by the codes of their names */
    size_t capacity;
    /* Jobs that share files form a tree, whose root leads itself and speaks for them all. */
    uint32_t *leader;
    bool *in_place;
    bool warned;

    uint32_t listing;
    struct sheaf_text *inputs, *outputs;
};

struct use {
    uint32_t job, task;
    const char *name;
    bool is_output;
    struct file *file;
};
typedef void use_fn(struct staging *self, const struct use *use);

static int visit_use(struct staging *self, struct use use, use_fn *visit)
{
    uint32_t known = sheaf_names_count(self->names);
    uint32_t code = sheaf_names_add(self->names, use.name, strlen(use.name));
    if (code == SHEAF_NONE ||
        SHEAF_RESERVE(self->ctx, self->files, self->capacity, (size_t)code + 1) < 0)
        return -1;
    use.file = &self->files[code];
    if (code == known)
        *use.file = (struct file){.first_job = use.job, .writer = SHEAF_NONE};
    visit(self, &use);
    return 0;
}

/* A stream's file counts too, unless it has a whole path such as /dev/null. */
static int visit_task(struct staging *self, struct use use, use_fn *visit)
{
    const struct sheaf_workflow *flow = self->nodes->flow;
    for (unsigned field = SHEAF_TASK_INPUTS; field <= SHEAF_TASK_OUTPUTS; field++) {
        struct sheaf_span files = sheaf_task_list(flow, use.task, field);
        use.is_output = field == SHEAF_TASK_OUTPUTS;
        for (uint32_t i = 0; i < files.count; i++) {
            use.name = sheaf_list_text(flow, field, files.at[i]);
            if (visit_use(self, use, visit) < 0)
                return -1;
        }
    }
    for (unsigned field = SHEAF_TASK_STDIN; field <= SHEAF_TASK_STDERR; field++) {
        use.name = sheaf_task_text(flow, use.task, field);
        use.is_output = field != SHEAF_TASK_STDIN;
        if (use.name && use.name[0] != '/' && visit_use(self, use, visit) < 0)
            return -1;
    }
    return 0;
}

static int visit_job(struct staging *self, uint32_t job, use_fn *visit)
{
    struct sheaf_span tasks = sheaf_job_tasks(self->nodes->plan, job);
    for (uint32_t i = 0; i < tasks.count; i++)
        if (visit_task(self, (struct use){.job = job, .task = tasks.at[i]}, visit) < 0)
            return -1;
    return 0;
}

/* Shortens the path as it goes. */
static uint32_t climb_to_root(struct staging *self, uint32_t job)
{
    while (self->leader[job] != job)
        job = self->leader[job] = self->leader[self->leader[job]];
    return job;
}

static void cannot_list(struct staging *self, const struct use *use, const char *why)
{
    if (!self->in_place[use->job] && !self->warned) {
        self->warned = true;
        sheaf_warn(self->ctx,
                   "job \"%s\" cannot list \"%s\" among its files, because %s; it and the jobs "
                   "that it shares files with will run in place, and list none",
                   node_id(self->nodes, use->job), use->name, why);
    }
    self->in_place[use->job] = true;
}

/* Names go unquoted into pegasus-kickstart's options as NAME=PATH, and into HTCondor's lists. */
static bool is_listable(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!is_alphanumeric(*at) && !strchr(at == name ? "_./+" : "_./+-:@%[]~#^", *at))
            return false;
    return *name;
}

static void note_use(struct staging *self, const struct use *use)
{
    uint32_t root = climb_to_root(self, use->file->first_job);
    self->leader[climb_to_root(self, use->job)] = root;
    if (!is_listable(use->name) && !needs_pegasus(origin_of(self->nodes->flow, use->task)))
        cannot_list(self, use, "Pegasus would not pass on its name");
    if (!use->is_output)
        return;
    if (use->file->writer == SHEAF_NONE)
        use->file->writer = use->task;
    else if (sheaf_job_of(self->nodes->plan, use->file->writer) != use->job)
        cannot_list(self, use, "another job writes it too");
}

static int compare_jobs(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static bool is_parent(const struct sheaf_plan *plan, uint32_t parent, uint32_t job)
{
    struct sheaf_span parents = sheaf_job_parents(plan, job);
    return parents.count > 0 &&
           bsearch(&parent, parents.at, parents.count, sizeof parent, compare_jobs);
}

/* Pegasus infers an edge from a file's writer to each of its readers. */
static void check_input(struct staging *self, const struct use *use)
{
    if (use->is_output || use->file->writer == SHEAF_NONE)
        return;
    uint32_t writer = sheaf_job_of(self->nodes->plan, use->file->writer);
    if (use->file->writer == use->task)
        cannot_list(self, use, "it both reads and writes it");
    else if (writer != use->job && !is_parent(self->nodes->plan, writer, use->job))
        cannot_list(self, use, "that would add an edge to the plan");
}

static bool may_name_relative_program(const struct sheaf_workflow *flow, uint32_t task)
{
    const char *command = sheaf_task_text(flow, task, SHEAF_TASK_COMMAND);
    if (!command || sheaf_task_text(flow, task, SHEAF_TASK_OBSTACLE))
        return false;
    if (sheaf_task_text(flow, task, SHEAF_TASK_DIRECTORY) ||
        sheaf_task_text(flow, task, SHEAF_TASK_WRAPPER))
        return true; /* either may name any path */
    command += *command == '\'';
    return *command != '/' && memchr(command, '/', strcspn(command, " "));
}

/* Pegasus's own jobs name all their files, and so does a workflow that names any output. */
static bool are_files_known(const struct nodes *nodes, uint32_t job)
{
    bool names_outputs = sheaf_list_code_limit(nodes->flow, SHEAF_TASK_OUTPUTS) > 0;
    struct sheaf_span tasks = sheaf_job_tasks(nodes->plan, job);
    for (uint32_t i = 0; i < tasks.count; i++) {
        bool from_pegasus = origin_of(nodes->flow, tasks.at[i]) != FROM_ELSEWHERE;
        bool has_outputs = sheaf_task_list(nodes->flow, tasks.at[i], SHEAF_TASK_OUTPUTS).count > 0;
        bool has_inputs = sheaf_task_list(nodes->flow, tasks.at[i], SHEAF_TASK_INPUTS).count > 0;
        bool known = from_pegasus || has_outputs || (has_inputs && names_outputs);
        if (!known || may_name_relative_program(nodes->flow, tasks.at[i]))
            return false;
    }
    return true;
}

static int decide(struct staging *self, uint32_t jobs)
{
    for (uint32_t job = 0; job < jobs; job++) {
        self->leader[job] = job;
        self->in_place[job] = !are_files_known(self->nodes, job);
        if (visit_job(self, job, note_use) < 0)
            return -1;
    }
    for (uint32_t job = 0; job < jobs; job++)
        if (visit_job(self, job, check_input) < 0)
            return -1;
    for (uint32_t job = 0; job < jobs; job++) {
        self->leader[job] = climb_to_root(self, job);
        self->in_place[self->leader[job]] |= self->in_place[job];
    }
    return 0;
}

struct staging *staging_new(const struct nodes *nodes)
{
    struct sheaf_ctx *ctx = nodes->ctx;
    uint32_t jobs = sheaf_job_count(nodes->plan);
    struct staging *self = sheaf_alloc(ctx, 1, sizeof *self);
    if (!self)
        return NULL;
    *self = (struct staging){.ctx = ctx,
                             .nodes = nodes,
                             .names = sheaf_names_new(ctx),
                             .leader = sheaf_alloc(ctx, jobs, sizeof *self->leader),
                             .in_place = sheaf_alloc(ctx, jobs, sizeof *self->in_place)};
    if (!sheaf_fault(ctx) && decide(self, jobs) == 0)
        return self;
    staging_free(self);
    return NULL;
}

void staging_free(struct staging *self)
{
    if (!self)
        return;
    sheaf_names_free(self->names);
    free(self->files);
    free(self->leader);
    free(self->in_place);
    free(self);
}

bool runs_in_place(const struct staging *self, uint32_t job)
{
    return self->in_place[self->leader[job]];
}

static void list_file(struct staging *self, const struct use *use)
{
    uint32_t writer = use->file->writer;
    bool made_here = writer != SHEAF_NONE && sheaf_job_of(self->nodes->plan, writer) == use->job;
    if (use->file->listing != self->listing)
        add_string(made_here ? self->outputs : self->inputs, use->name);
    use->file->listing = self->listing;
}

int add_listed_files(struct staging *self, uint32_t job, struct sheaf_text *inputs,
                     struct sheaf_text *outputs)
{
    self->listing++;
    self->inputs = inputs;
    self->outputs = outputs;
    return runs_in_place(self, job) ? 0 : visit_job(self, job, list_file);
}

static bool needs_replica(const struct staging *self, const struct file *file)
{
    return file->writer == SHEAF_NONE && !runs_in_place(self, file->first_job);
}

static void add_catalogued_replicas(struct staging *self, struct sheaf_text *replicas)
{
    static const char key[] = REPLICA_KEY "=";
    const struct sheaf_workflow *flow = self->nodes->flow;
    for (uint32_t i = 0; i < sheaf_list_code_limit(flow, SHEAF_TASK_PROPERTIES); i++) {
        const char *pair = sheaf_list_text(flow, SHEAF_TASK_PROPERTIES, i);
        if (strncmp(pair, key, strlen(key)) != 0)
            continue;
        const char *name = pair + strlen(key);
        const char *site = strchr(name, '\n');
        const char *url = site ? strchr(site + 1, '\n') : NULL;
        uint32_t code =
            url ? sheaf_names_find(self->names, name, (size_t)(site - name)) : SHEAF_NONE;
        if (code == SHEAF_NONE || !needs_replica(self, &self->files[code]))
            continue;
        self->files[code].has_replica = true;
        add_string(replicas, sheaf_names_text(self->names, code));
        sheaf_text_add_bytes(replicas, site + 1, (size_t)(url - site - 1));
        add_string(replicas, "");
        add_string(replicas, url + 1);
    }
}

int add_replicas(struct staging *self, const char *directory, struct sheaf_text *replicas)
{
    static const char scheme[] = "file://";
    add_catalogued_replicas(self, replicas);
    const char *missing = NULL;
    for (uint32_t code = 0; code < sheaf_names_count(self->names); code++) {
        if (self->files[code].has_replica || !needs_replica(self, &self->files[code]))
            continue;
        const char *name = sheaf_names_text(self->names, code);
        SHEAF_AUTOFREE char *url =
            name[0] == '/' ? sheaf_asprintf(self->ctx, "%s%s", scheme, name)
                           : sheaf_asprintf(self->ctx, "%s%s/%s", scheme, directory, name);
        if (!url)
            return -1;
        /* An entry for a file that is not there would hide the one in the user's catalog. */
        if (access(url + strlen(scheme), F_OK) < 0) {
            missing = missing ? missing : name;
            continue;
        }
        add_string(replicas, name);
        add_string(replicas, "local");
        add_string(replicas, url);
    }
    if (missing)
        sheaf_warn(self->ctx,
                   "Pegasus will need a replica catalog: no job writes \"%s\", and it is not in %s",
                   missing, directory);
    return sheaf_text_get(self->ctx, replicas) ? 0 : -1;
}
