/* The tables of settings. Outside cli/, only these defaults name a plugin. */
#include "engine/settings/settings.h"

static const struct sheaf_option plugins_options[] = {
    {"clusterer", SHEAF_TEXT, DEFAULT_CLUSTERER, "How tasks are put into bundles; A+B chains two"},
    {"packer", SHEAF_TEXT, NULL, "The bin packer, for clusterers that use one"},
    {"executor", SHEAF_TEXT, "local", "Where tasks run: on this machine, or through a scheduler"},
    {"locality", SHEAF_TEXT, "none", "What says which hosts hold a file"},
    {"serializer", SHEAF_TEXT, "binary", "How the plan and snapshots are stored"},
    {"codec", SHEAF_TEXT, DEFAULT_CODEC, "How stored files and task output are compressed"},
    {"from", SHEAF_TEXT, NULL,
     "The input's format; by default it is told from the name and content"},
    {"to", SHEAF_TEXT, NULL, "The format that sheaf plan writes; by default a summary for people"},
    {"each_from", SHEAF_TEXT, "table,columns=text", "The format of the tables that --each names"},
    {"values_from", SHEAF_TEXT, "lines,comments=no", "The format of the files that :::: names"},
    {"results_to", SHEAF_TEXT, "csv", "The format that sheaf results writes"},
    {"trace_from", SHEAF_TEXT, NULL, "The format of trace files; by default the first bytes tell"},
    {"trace_to", SHEAF_TEXT, "tsv", "The format that sheaf trace writes"},
    {"path", SHEAF_TEXT, NULL, "Directories to search first for plugins, separated by colons"},
    {0},
};

static const struct sheaf_option run_options[] = {
    {"slots", SHEAF_SHARE, NULL,
     "Tasks at once, or on a cluster jobs at once; or a share of the default"},
    {"overhead", SHEAF_DURATION, NULL,
     "What starting a job costs; by default the executor's guess"},
    {"job_time", SHEAF_DURATION, NULL, "The longest that a job may last"},
    {"job_cores", SHEAF_COUNT, "1", "Cores that a job's tasks share, side by side"},
    {"dispatch", SHEAF_CHOICE, "auto|fixed|pull|best",
     "On a cluster: a worker for each bundle, workers that take many, or what ends soonest"},
    {"budget", SHEAF_TEXT, "1",
     "The core time that the best dispatch may hold, as a multiple of fixed's; or none"},
    {"files", SHEAF_CHOICE, "auto|ignore|time|content",
     "What makes a task with inputs run again; by default time for steps, else ignore"},
    {"retries", SHEAF_INTEGER, "0", "Further attempts at a task that fails"},
    {"timeout", SHEAF_DURATION, NULL, "End a task, and all that it started, after this long"},
    {"fail_fast", SHEAF_BOOL, "no", "Stop everything at the first failure"},
    {"max_failures", SHEAF_SHARE, NULL, "Stop everything once this many tasks have failed"},
    {"delay", SHEAF_DURATION, NULL,
     "The least time between two starts, on this machine or in one worker"},
    {"linger", SHEAF_DURATION, "30s",
     "How long an idle runner or worker waits for more added tasks"},
    {"on_finish", SHEAF_TEXT, NULL,
     "A shell command to run once when the run ends, even if it is detached"},
    {"tag", SHEAF_BOOL, "no", "Put its task's values, or else its id, before each line of output"},
    {"line_buffer", SHEAF_BOOL, "no",
     "Print whole lines as they come, not each task's output at its end"},
    {"keep_order", SHEAF_BOOL, "no", "Print output in task order, not as tasks end"},
    {"shell", SHEAF_TEXT, NULL, "The shell for commands; by default bash if present, else sh"},
    {"pipefail", SHEAF_BOOL, "no", "A pipeline fails when any part of it does"},
    {"cores", SHEAF_COUNT, NULL, "Cores for a task that states none"},
    {"memory", SHEAF_SIZE, NULL, "Memory for a task that states none"},
    {"memory_growth", SHEAF_REAL, "2",
     "Factor for the memory of a task that was killed for it in a job; 1 for no growth"},
    {"max_memory", SHEAF_SIZE, NULL,
     "The most that a task's memory is raised to; by default it is raised up to three times"},
    {"gpus", SHEAF_INTEGER, NULL, "GPUs for a task that states none"},
    {"runtime", SHEAF_DURATION, NULL, "Runtime for a task that states none"},
    {"history", SHEAF_TEXT, NULL,
     "Earlier run directories to learn runtimes from, colon-separated"},
    {"sample", SHEAF_INTEGER, "0", "Run this many tasks first, and plan the rest from their times"},
    {0},
};

static const struct sheaf_option dispatch_options[] = {
    {"standbys", SHEAF_INTEGER, "3",
     "Jobs that wait for the workers, and go on if those leave work undone"},
    {"attempts", SHEAF_COUNT, "3",
     "Scheduler jobs in a row that may finish nothing before sheaf gives up"},
    {"poll", SHEAF_DURATION, "30s", "The longest wait between questions to the scheduler"},
    {"margin", SHEAF_REAL, "0.25",
     "Share that a request adds to a predicted time or a learned peak"},
    {0},
};

static const struct sheaf_option placement_options[] = {
    {"rule", SHEAF_CHOICE, "prefer|demand", "Whether a bundle may run away from its hosts"},
    {"weigh", SHEAF_CHOICE, "blocks|bytes", "What a replica's vote counts: 1, or the bytes read"},
    {"if_down", SHEAF_CHOICE, "fail|ignore",
     "When the locality service is down: stop, or plan without placement"},
    {"if_missing", SHEAF_CHOICE, "fail|ignore",
     "When the locality plugin does not know a file: stop, or give it no vote"},
    {"names", SHEAF_TEXT, NULL,
     "A file like /etc/hosts: on each line addresses and long names, then the scheduler's name"},
    {"short_names", SHEAF_BOOL, "no", "Cut the domain and port from hosts that `names` lacks"},
    {0},
};

static const struct sheaf_option kind_options[] = {
    {"cores", SHEAF_COUNT, NULL, "Cores for each task of this kind"},
    {"memory", SHEAF_SIZE, NULL, "Memory for each"},
    {"gpus", SHEAF_INTEGER, NULL, "GPUs for each"},
    {"runtime", SHEAF_DURATION, NULL, "How long each is expected to take"},
    {"timeout", SHEAF_DURATION, NULL, "End each after this long; 0 for never"},
    {"retries", SHEAF_INTEGER, NULL, "Further attempts at one that fails"},
    {"env", SHEAF_TEXT, NULL, "Variables, as words such as A=1 B='x y'"},
    {"workdir", SHEAF_TEXT, NULL, "The directory in which they run"},
    {"site", SHEAF_TEXT, NULL, "The NAME of the [site.NAME] whose executor options they get"},
    {"wrapper", SHEAF_TEXT, NULL,
     "A command that runs the shell on each line, such as apptainer exec image.sif"},
    {0},
};

/* Which keys a site may have is for the executors to say. */
static const struct sheaf_option site_options[] = {{0}};

const struct section sections[SECTION_COUNT + 1] = {
    [SECTION_PLUGINS] = {"plugins", plugins_options},
    [SECTION_RUN] = {"run", run_options},
    [SECTION_DISPATCH] = {"dispatch", dispatch_options},
    [SECTION_PLACEMENT] = {"placement", placement_options},
    [SECTION_KIND] = {"kind.NAME", kind_options},
    [SECTION_SITE] = {"site.NAME", site_options},
};
