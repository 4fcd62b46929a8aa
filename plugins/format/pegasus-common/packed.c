#include "packed.h"
#include "words.h"
#include <string.h>

/* Each + stands where a blank would, and -X keeps Perl from warning of that. With blanks:
 *
 *     die exec grep { s/,/ /g; s/%(..)/chr hex $1/ge; 1 } @ARGV
 */
#define DECODER "die+exec+grep+1+s/,/chr+32/ge+s/%../chr+hex+unpack+x.pos.xA2/ge,@ARGV"
static const char *const perl_words[] = {"perl", "-X", "-e", DECODER, "--"};
#define PERL_WORDS (sizeof perl_words / sizeof *perl_words)

/* The words after those. */
enum { SHELL, DASH_C, SCRIPT, SHELL_AGAIN, FIRST_ID, FIRST_COMMAND, WORDS_OF_ONE_TASK };

static const char *const redirections[STREAMS] = {"<", ">", "2>"};
#define CORES "SHEAF_CORES="
#define STDERR_TO_STDOUT "2>&1"

static void add_streams(struct sheaf_text *script, const char *const *files)
{
    for (unsigned stream = 0; stream < STREAMS; stream++) {
        if (!files[stream])
            continue;
        if (stream == 2 && files[1] && strcmp(files[1], files[2]) == 0) {
            sheaf_text_add(script, " " STDERR_TO_STDOUT);
        } else {
            sheaf_text_printf(script, " %s ", redirections[stream]);
            sheaf_text_add_word(script, files[stream]);
        }
    }
}

void add_packed_script(struct sheaf_text *script, const struct surroundings *around)
{
    if (around->directory) {
        sheaf_text_add(script, "cd ");
        sheaf_text_add_word(script, around->directory);
        sheaf_text_add(script, " || exit; ");
    }
    sheaf_text_printf(script, "export " CORES "%u OMP_NUM_THREADS=${OMP_NUM_THREADS-%u}; ",
                      around->cores, around->cores);
    sheaf_text_add(script, "while test $# != 0; do SHEAF_TASK_ID=$1 ");
    if (around->env.length > 0)
        sheaf_text_add(script, ENV_PROGRAM " -- ");
    FOR_EACH_STRING (pair, &around->env) {
        sheaf_text_add_word(script, pair);
        sheaf_text_add(script, " ");
    }
    sheaf_text_add(script, "\"$0\" -c -- \"$2\"");
    add_streams(script, around->streams);
    sheaf_text_add(script, " || exit; shift 2; done");
}

static const char hex_digits[] = "0123456789ABCDEF";

/* No plain word is empty. Only a command can be, and a blank one means the same. */
static void add_encoded(struct sheaf_text *arguments, const char *word)
{
    for (const char *at = *word ? word : " "; *at; at++) {
        uint8_t byte = (uint8_t)*at;
        if (byte == ' ')
            sheaf_text_add(arguments, ",");
        else if (is_plain_character(*at) && !strchr(",%@", byte))
            sheaf_text_add_bytes(arguments, at, 1);
        else
            sheaf_text_add_bytes(arguments,
                                 (char[]){'%', hex_digits[byte >> 4], hex_digits[byte & 15]}, 3);
    }
    add_string(arguments, "");
}

void add_packed_arguments(struct sheaf_text *arguments, const struct sheaf_text *words)
{
    for (size_t i = 0; i < PERL_WORDS; i++)
        add_string(arguments, perl_words[i]);
    FOR_EACH_STRING (word, words)
        add_encoded(arguments, word);
}

/* Reading. */

struct unpacker {
    struct sheaf_text encoded, words;
    const char *first[WORDS_OF_ONE_TASK];
    size_t count;
    struct sheaf_text script_words, script;
    struct surroundings around;
};

/* Returns false for what add_encoded() cannot have written. */
static bool add_decoded(struct sheaf_text *words, const char *word)
{
    for (const char *at = word; *at; at++) {
        char byte = *at;
        if (byte == ',') {
            byte = ' ';
        } else if (byte == '%') {
            if (!at[1] || !at[2] || !strchr(hex_digits, at[1]) || !strchr(hex_digits, at[2]))
                return false;
            byte = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        }
        if (!byte)
            return false;
        sheaf_text_add_bytes(words, &byte, 1);
    }
    add_string(words, "");
    return true;
}

/* Fills in `words`, `first` and `count`. Returns whether the command starts the decoder. */
static bool decode(struct unpacker *self, const char *arguments)
{
    sheaf_command_words(arguments, &self->encoded);
    if (self->encoded.failed)
        return false;
    size_t place = 0;
    FOR_EACH_STRING (word, &self->encoded) {
        bool fits = place < PERL_WORDS ? strcmp(word, perl_words[place]) == 0
                                       : add_decoded(&self->words, word);
        if (!fits || self->words.failed)
            return false;
        place++;
    }
    FOR_EACH_STRING (word, &self->words) {
        if (self->count < WORDS_OF_ONE_TASK)
            self->first[self->count] = word;
        self->count++;
    }
    return self->count >= WORDS_OF_ONE_TASK;
}

/* Picks out what add_packed_script() would have been given. */
static void read_script(struct surroundings *around, struct word_reader *reader)
{
    for (const char *word; (word = next_word(reader));) {
        if (strcmp(word, "cd") == 0) {
            around->directory = next_word(reader);
        } else if (strncmp(word, CORES, strlen(CORES)) == 0) {
            around->cores = (uint32_t)strtoul(word + strlen(CORES), NULL, 10);
        } else if (strcmp(word, STDERR_TO_STDOUT) == 0) {
            around->streams[2] = around->streams[1];
        } else if (strcmp(word, ENV_PROGRAM) == 0 && next_word(reader)) {
            while ((word = next_word(reader)) && strchr(word, '='))
                add_string(&around->env, word);
        } else {
            for (unsigned stream = 0; stream < STREAMS; stream++)
                if (strcmp(word, redirections[stream]) == 0)
                    around->streams[stream] = next_word(reader);
        }
    }
}

/* Fills in `around`. Returns whether writing that gives the same script. */
static bool recognize_script(struct unpacker *self)
{
    sheaf_text_add(&self->script_words, self->first[SCRIPT]);
    if (self->script_words.failed || self->script_words.length == 0)
        return false;
    struct word_reader reader = {.at = self->script_words.data, .quoting = CLUSTER_QUOTING};
    read_script(&self->around, &reader);
    if (self->around.env.failed)
        return false;
    add_packed_script(&self->script, &self->around);
    return !self->script.failed && strcmp(self->script.data, self->first[SCRIPT]) == 0 &&
           strcmp(self->first[DASH_C], "-c") == 0;
}

static void restore_task(const struct unpacker *self, struct sheaf_text *command,
                         struct sheaf_workflow *flow, uint32_t task)
{
    sheaf_text_add(command, self->first[FIRST_COMMAND]);
    FOR_EACH_STRING (pair, &self->around.env)
        sheaf_task_append(flow, task, SHEAF_TASK_ENV, pair);
    for (unsigned stream = 0; stream < STREAMS; stream++)
        if (self->around.streams[stream])
            sheaf_task_set_text(flow, task, SHEAF_TASK_STDIN + stream,
                                self->around.streams[stream]);
}

static void restore_shell_call(struct unpacker *self, struct sheaf_text *command)
{
    self->around.directory = NULL;
    sheaf_text_clear(&self->script);
    add_packed_script(&self->script, &self->around);
    FOR_EACH_STRING (word, &self->words) {
        sheaf_text_add(command, command->length > 0 ? " " : "");
        sheaf_text_add_word(command, word == self->first[SCRIPT] ? self->script.data : word);
    }
}

static enum packing unpack(struct unpacker *self, struct sheaf_text *command,
                           struct sheaf_workflow *flow, uint32_t task)
{
    if (!decode(self, command->data + sizeof ENV_PROGRAM) || !recognize_script(self))
        return NOT_PACKED;
    enum packing packing = self->around.directory ? PACKED_WITH_DIRECTORY : PACKED;
    sheaf_text_clear(command);
    /* A task cannot name a shell of its own. */
    if (self->count == WORDS_OF_ONE_TASK && strcmp(self->first[SHELL_AGAIN], DEFAULT_SHELL) == 0)
        restore_task(self, command, flow, task);
    else
        restore_shell_call(self, command);
    return packing;
}

int unpack_job(struct sheaf_ctx *ctx, struct sheaf_text *command, struct sheaf_workflow *flow,
               uint32_t task)
{
    static const char start[] = ENV_PROGRAM " perl ";
    if (!sheaf_text_get(ctx, command))
        return -1;
    if (strncmp(command->data, start, strlen(start)) != 0)
        return NOT_PACKED;

    struct unpacker self = {0};
    int result = (int)unpack(&self, command, flow, task);
    struct sheaf_text *texts[] = {&self.encoded, &self.words, &self.script_words, &self.script,
                                  &self.around.env};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        if (!sheaf_text_get(ctx, texts[i]))
            result = -1;
        sheaf_text_free(texts[i]);
    }
    return result;
}
