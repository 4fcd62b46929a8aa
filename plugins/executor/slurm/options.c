/* The options that sbatch will act on: those in `extra`, then the plugin's, then its variables. */
#include "slurm.h"
#include <string.h>

static const struct sbatch_option {
    char letter;
    const char *name;
    size_t shortest; /* sbatch takes any abbreviation that no other option shares */
} reserved[] = {
    /* With one of these, workers would be misnumbered or could not be found again. */
    {'a', "array", 2},
    {'J', "job-name", 1},
    {'M', "clusters", 8},
    {'W', "wait", 4},
    {'d', "dependency", 3},
    {'\0', "wrap", 2},
    {0},
};

static const struct {
    struct sbatch_option option;
    const char *variable; /* NULL if the plugin has no option of this name */
} choices[CHOICES] = {
    [CHOICE_PARTITION] = {{'p', "partition", 4}, "SBATCH_PARTITION"},
    [CHOICE_ACCOUNT] = {{'A', "account", 4}, "SBATCH_ACCOUNT"},
    [CHOICE_QOS] = {{'q', "qos", 2}, "SBATCH_QOS"},
    [CHOICE_TIME] = {{'t', "time", 4}, NULL},
    [CHOICE_MEM] = {{'\0', "mem", 3}, NULL},
    [CHOICE_MEM_PER_CPU] = {{'\0', "mem-per-cpu", 9}, NULL},
    [CHOICE_MEM_PER_GPU] = {{'\0', "mem-per-gpu", 9}, NULL},
    [CHOICE_EXCLUDE] = {{'x', "exclude", 6}, NULL},
    [CHOICE_HINT] = {{'\0', "hint", 2}, NULL},
    [CHOICE_THREADS] = {{'\0', "threads-per-core", 3}, NULL},
};

/* If the word is this option, the value within it, which may be "". Otherwise NULL. */
static const char *match(const char *word, const struct sbatch_option *option)
{
    if (word[0] != '-' || word[1] == '\0')
        return NULL;
    if (word[1] != '-')
        return word[1] == option->letter ? word + 2 : NULL;
    const char *name = word + 2;
    size_t length = strcspn(name, "=");
    if (length < option->shortest || strncmp(name, option->name, length) != 0)
        return NULL;
    return name[length] ? name + length + 1 : "";
}

static const char *next_word(const struct sheaf_text *words, const char *word)
{
    word += strlen(word) + 1;
    return word < words->data + words->length ? word : NULL;
}

static const char *last_in_extra(const struct sheaf_text *extra, const struct sbatch_option *option)
{
    const char *last = NULL;
    for (const char *word = extra->length ? extra->data : NULL; word;
         word = next_word(extra, word)) {
        const char *value = match(word, option);
        if (value)
            last = *value ? value : next_word(extra, word);
    }
    return last;
}

const char *slurm_choice(struct sheaf_ctx *ctx, enum choice choice)
{
    const struct slurm *slurm = sheaf_state(ctx);
    const char *value = last_in_extra(&slurm->extra, &choices[choice].option);
    if (!value && choices[choice].variable)
        value = sheaf_option_text(ctx, choices[choice].option.name);
    if (!value && choices[choice].variable)
        value = getenv(choices[choice].variable);
    return value && *value ? value : NULL;
}

double slurm_chosen_time(struct sheaf_ctx *ctx)
{
    const char *text = slurm_choice(ctx, CHOICE_TIME);
    if (!text)
        return 0;
    double days = 0, seconds = 0, unit = 60;
    const char *dash = strchr(text, '-');
    if (dash) {
        days = leading_number(text);
        text = dash + 1;
    }
    /* The first field is hours after days, or if there are three; otherwise it is minutes. */
    if (dash || strchr(text, ':') != strrchr(text, ':'))
        unit = 3600;
    for (const char *field = text; field; unit /= 60) {
        seconds += leading_number(field) * unit;
        field = strchr(field, ':');
        field = field ? field + 1 : NULL;
    }
    return days * 86400 + seconds;
}

int64_t slurm_bytes(const char *text)
{
    int64_t bytes = 0;
    if (text && !text[strspn(text, "0123456789")])
        return (int64_t)leading_number(text) << 20;
    return text && sheaf_parse_size(text, &bytes) ? bytes : 0;
}

int64_t slurm_chosen_memory(struct sheaf_ctx *ctx, enum choice choice)
{
    return slurm_bytes(slurm_choice(ctx, choice));
}

uint32_t slurm_chosen_threads(struct sheaf_ctx *ctx)
{
    const char *hint = slurm_choice(ctx, CHOICE_HINT);
    if (hint && (strcmp(hint, "nomultithread") == 0 || strcmp(hint, "compute_bound") == 0))
        return 1;
    return leading_number(slurm_choice(ctx, CHOICE_THREADS));
}

/* With a value, such as --exclusive=user, the node is still shared. */
bool slurm_chose_exclusive(struct sheaf_ctx *ctx)
{
    static const struct sbatch_option exclusive = {'\0', "exclusive", 6};
    const struct sheaf_text *extra = &((struct slurm *)sheaf_state(ctx))->extra;
    for (const char *word = extra->length ? extra->data : NULL; word;
         word = next_word(extra, word)) {
        const char *value = match(word, &exclusive);
        if (value && !*value)
            return true;
    }
    return false;
}

int slurm_read_extra(struct sheaf_ctx *ctx)
{
    struct sheaf_text *extra = &((struct slurm *)sheaf_state(ctx))->extra;
    if (read_extra(ctx, extra) < 0)
        return -1;
    for (const char *word = extra->length ? extra->data : NULL; word;
         word = next_word(extra, word)) {
        int length = word[0] && word[1] == '-' ? (int)strcspn(word, "=") : 2;
        for (const struct sbatch_option *option = reserved; option->name; option++)
            if (match(word, option))
                return sheaf_option_fail(ctx, "extra", "cannot hold %.*s, which sheaf relies on",
                                         length, word);
    }
    return 0;
}
