#include "job.h"
#include "enclosing.h"
#include "entry.h"
#include "setup.h"
#include "words.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A line of bash that sets this process's, or "". umask() cannot read it without changing it for
 * other threads. */
static void write_umask(char line[static 16])
{
    FILE *status = fopen("/proc/self/status", "re");
    char field[64], digits[8];
    *line = '\0';
    while (status && !*line && fgets(field, sizeof field, status))
        if (sscanf(field, "Umask: %7[0-7]", digits) == 1)
            snprintf(line, 16, "umask %s\n", digits);
    if (status)
        fclose(status);
}

int job_store_environment(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                          const struct sheaf_batch *batch)
{
    char first[16];
    write_umask(first);
    /* Under ssh, bash would read ~/.bashrc once more. */
    const struct entry_script entry = {first, belongs_to_node,
                                       "/bin/bash --norc -c \"$1\" bash \"$2\""};
    return write_entry_script(ctx, campaign, &entry, batch->environment);
}

/* The script's own files are as private as their directory, whatever umask the job was given. The
 * prologue makes the node see the directory as it is now. */
void job_add_arrival(struct sheaf_text *script, const struct sheaf_campaign *campaign,
                     const struct sheaf_batch *batch, const char *number)
{
    struct stat status;
    sheaf_text_printf(script, "#!/bin/bash\nsheaf_worker=%s\nsheaf_dir=", number);
    sheaf_text_add_word(script, campaign->directory);
    if (stat(campaign->directory, &status) == 0)
        sheaf_text_printf(script, "\numask %03o", ~status.st_mode & 0777);
    sheaf_text_printf(script, "\n(%s)\ntest -w \"$sheaf_dir\" || exit %d\n", batch->prologue,
                      SHEAF_EXIT_NO_DIRECTORY);
}

/* bash would have a background process ignore two signals. */
void job_add_start(struct sheaf_ctx *ctx, struct sheaf_text *script,
                   const struct sheaf_campaign *campaign, const struct sheaf_batch *batch,
                   const char *identity)
{
    SHEAF_AUTOTEXT struct sheaf_text worker = {0};
    worker_script(ctx, batch, "$1", "", &worker);
    script->failed |= worker.failed;
    sheaf_text_printf(script, "sheaf_job=\"%s %s\"\nsheaf_script=", identity, campaign->name);
    sheaf_text_add_word(script, worker.failed ? "" : worker.data);
    sheaf_text_add(script, "\n(\n"
                           "    trap - INT QUIT\n"
                           "    export " JOB_VARIABLE "=$sheaf_job\n"
                           "    exec /bin/bash \"$sheaf_dir/" ENTRY_SCRIPT
                           "\" \"$sheaf_script\" \"$sheaf_worker\"\n"
                           ") </dev/null &\n"
                           "sheaf_pid=$!\n"
                           "trap 'sheaf_told=1; kill -TERM $sheaf_pid' HUP INT TERM USR1 USR2\n");
}

/* A signal cuts a wait short. Tasks outlive their worker only if its shepherds were killed too. */
void job_add_wait(struct sheaf_text *script)
{
    sheaf_text_add(script,
                   "while sheaf_told=; wait $sheaf_pid; sheaf_status=$?; test \"$sheaf_told\"; do "
                   ":; done\n"
                   "trap '' HUP INT TERM USR1 USR2\n"
                   "for sheaf_left in $(grep -lsxzF \"" JOB_VARIABLE
                   "=$sheaf_job\" /proc/[0-9]*/environ); do\n"
                   "    kill -KILL \"${sheaf_left//[^0-9]/}\"\n"
                   "done\n");
}

/* Those that the scheduler or the user has made visible; or else the first `count`. */
static const char *name_gpus(struct job_identity *room, uint32_t count)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible || count == 0)
        return visible;
    char *at = room->gpus;
    for (uint32_t i = 0; i < count && at + sizeof ",999" <= room->gpus + sizeof room->gpus; i++)
        at += sprintf(at, "%s%u", i ? "," : "", i);
    return room->gpus;
}

int job_identify(struct sheaf_ctx *ctx, struct job_identity *room, struct sheaf_self *self)
{
    enum { ID, ATTEMPT, HOST, CORES, GPUS, MEMORY, TIME_LEFT, FIELDS };
    const char *job = getenv(JOB_VARIABLE), *field[FIELDS];
    SHEAF_AUTOFREE char *copy = sheaf_strdup(ctx, job ? job : "");
    char *rest = copy;
    for (int i = 0; i < FIELDS; i++)
        field[i] = strsep(&rest, " ");
    if (!rest)
        return sheaf_fail(ctx, "this process is not a worker that %s started", sheaf_name(ctx));
    snprintf(room->id, sizeof room->id, "%s", field[ID]);
    snprintf(room->host, sizeof room->host, "%s", field[HOST]);
    self->id = room->id;
    self->attempt = leading_number(field[ATTEMPT]);
    self->host = room->host;
    self->cores = leading_number(field[CORES]);
    self->gpus = name_gpus(room, leading_number(field[GPUS]));
    self->memory = strtoll(field[MEMORY], NULL, 10);
    self->time_left = leading_number(field[TIME_LEFT]);
    return 0;
}

/* Opening a file makes an NFS client ask the server for its latest state. */
int job_read_record(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign, const char *name,
                    char record[RECORD_SIZE])
{
    memset(record, 0, RECORD_SIZE);
    SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s/%s", campaign->directory, name);
    if (!path)
        return -1;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT ? 0 : sheaf_fail_system(ctx, errno, "%s", path);
    ssize_t length = TEMP_FAILURE_RETRY(read(fd, record, RECORD_SIZE - 1));
    int result = length < 0 ? sheaf_fail_system(ctx, errno, "%s", path) : length > 0;
    close(fd);
    record[strcspn(record, "\n")] = '\0';
    return result;
}
