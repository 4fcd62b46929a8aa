#include "engine/settings/run_names.h"
#include "core/kinds/checkpoint/stored.h"
#include <string.h>
#include <sys/stat.h>

bool starts_with_runner_name(const char *name)
{
    return strspn(name, "0123456789abcdef") == RUNNER_NAME_SIZE - 1;
}

bool is_runner_name(const char *name)
{
    return starts_with_runner_name(name) && !name[RUNNER_NAME_SIZE - 1];
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool is_name_in_run(const char *name)
{
    static const char *const series[] = {OWNER_PREFIX, CANCEL_PREFIX, PLAN_PREFIX, SNAPSHOT_PREFIX};
    static const char *const folders[] = {JOURNALS "/", OUTPUTS "/"};
    for (size_t i = 0; i < SHEAF_COUNT_OF(series); i++)
        if (number_in_name(name, series[i], true))
            return true;
    for (size_t i = 0; i < SHEAF_COUNT_OF(folders); i++)
        if (starts_with(name, folders[i]))
            return starts_with_runner_name(name + strlen(folders[i]));
    return starts_with(name, "dispatch/") || starts_with(name, UNFINISHED "/") ||
           starts_with(name, PIPED_PREFIX) || starts_with(name, ADDED "/") ||
           strcmp(name, CHARTER) == 0 || strcmp(name, PRINTED) == 0;
}

bool is_file_of_default_run(const char *path)
{
    const char *runs = starts_with(path, RUNS "/") ? path : strstr(path, "/" RUNS "/");
    if (!runs)
        return false;
    runs += *runs == '/';
    const char *slash = strchr(runs + strlen(RUNS "/"), '/');
    if (strcmp(runs, LATEST) != 0 && !(slash && is_name_in_run(slash + 1)))
        return false;
    struct stat file;
    return lstat(path, &file) < 0 || S_ISREG(file.st_mode);
}
