#include "engine/rundir/process.h"
#include "engine/rundir/disk.h"
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

/* Places in /proc/PID/stat, as proc(5) numbers them. */
enum { FIELD_PARENT = 4, FIELD_SESSION = 6, FIELD_THREADS = 20, FIELD_BIRTH = 22 };

bool process_look_up(pid_t pid, struct process *process)
{
    char path[32], line[1024] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", (int)pid);
    AUTOCLOSE_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
    /* The name, in brackets, may hold anything. */
    char *at = fd >= 0 && read_at(fd, line, sizeof line - 1, 0) > 0 ? strrchr(line, ')') : NULL;
    if (!at || strlen(at) < 4)
        return false;
    bool exited = at[2] == 'Z' || at[2] == 'X';
    long long fields[FIELD_BIRTH + 1];
    at += 3;
    for (int field = FIELD_PARENT; field <= FIELD_BIRTH; field++)
        fields[field] = strtoll(at, &at, 10);
    *process = (struct process){pid, (pid_t)fields[FIELD_PARENT], (pid_t)fields[FIELD_SESSION],
                                (uint64_t)fields[FIELD_BIRTH]};
    /* The first thread shows as a zombie while others may live on. */
    return !exited || fields[FIELD_THREADS] > 1;
}

int processes_visit(void (*visit)(void *data, const struct process *process), void *data)
{
    DIR *directory = opendir("/proc");
    if (!directory)
        return -1;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        struct process process;
        int64_t pid;
        if (sheaf_parse_integer(entry->d_name, &pid) && process_look_up((pid_t)pid, &process))
            visit(data, &process);
    }
    closedir(directory);
    return 0;
}

int start_thread(pthread_t *thread, void *(*work)(void *data), void *data)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, NULL, work, data);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}
