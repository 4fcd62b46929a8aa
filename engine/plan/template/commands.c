/* Lists of commands: where words begin and end, and which of them the shell looks into. */
#include "engine/plan/template/scanner.h"
#include <string.h>

#define WORD_ENDS " \t\n;&|()<>"

/* Bytes searched for the end of a subscript or a test, which keeps scanning linear. */
enum { LOOKAHEAD = 1024 };

enum position {
    AT_COMMAND,  /* a word here may be a keyword or an assignment */
    AT_ARGUMENT, /* of an ordinary command */
    IN_HEADING,  /* of a compound command, such as "for x in" */
};

struct list {
    struct scanner *scanner;
    struct surroundings around;
    bool nested;
    enum position position;
    size_t parentheses, cases; /* that are open */
    struct documents documents;
    bool duplicates;                       /* the next word follows >&, and bash expands it twice */
    bool in_test;                          /* between [[ and ]] */
    const char *clause_end, *brackets_end; /* how far each has been looked ahead for */
    bool numeric_clause;
};

static bool is_one_of(const char *word, size_t length, const char *const *choices)
{
    for (; *choices; choices++)
        if (strlen(*choices) == length && memcmp(word, *choices, length) == 0)
            return true;
    return false;
}
#define IS_ONE_OF(word, length, ...)                                                               \
    is_one_of(word, length, (const char *const[]){__VA_ARGS__, NULL})

static bool in_sight(const struct scanner *scanner, const char *at)
{
    return at < scanner->end && at - scanner->at < LOOKAHEAD;
}

/* Within [[ ]], bash evaluates what -eq and its like compare, quoted or not. */
static void look_over_clause(struct list *list)
{
    const char *at = list->scanner->at;
    list->numeric_clause = false;
    while (in_sight(list->scanner, at)) {
        size_t length = strcspn(at, " \t\n");
        if (length >= 2 && IS_ONE_OF(at, 2, "&&", "||", "]]"))
            break;
        list->numeric_clause |=
            IS_ONE_OF(at, length, "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-v");
        at += length + strspn(at + length, " \t\n");
    }
    list->clause_end = at;
}

/* From a "[" that may start the subscript of an assignment, name[...]=value. */
static void scan_bracket(struct list *list, struct surroundings around)
{
    const char *at = list->scanner->at;
    for (size_t open = 0; in_sight(list->scanner, at); at++) {
        open += *at == '[';
        if (*at == ']' && --open == 0)
            break;
    }
    list->brackets_end = at;
    if (strncmp(at, "]=", 2) == 0 || strncmp(at, "]+=", 3) == 0)
        scan_arithmetic(list->scanner, around);
    else
        scan_piece(list->scanner, around);
}

static void note_word(struct list *list, const char *word, size_t length)
{
    bool is_case = IS_ONE_OF(word, length, "case");
    /* Its patterns end in a parenthesis that closes nothing. */
    list->scanner->wary |= is_case && list->nested;
    if (IS_ONE_OF(word, length, "]]"))
        list->in_test = false;
    if (list->position != AT_COMMAND)
        return;

    list->cases += is_case;
    list->cases -= list->cases > 0 && IS_ONE_OF(word, length, "esac");
    list->in_test |= IS_ONE_OF(word, length, "[[");
    if (IS_ONE_OF(word, length, "case", "for", "select", "function", "coproc"))
        list->position = IN_HEADING;
    else if (!memchr(word, '=', length) &&
             !IS_ONE_OF(word, length, "if", "then", "elif", "else", "while", "until", "do", "time",
                        "-p", "!", "{"))
        list->position = AT_ARGUMENT;
}

/* A number just before < or > is a file descriptor. */
static void guard_descriptor(struct scanner *scanner, size_t first_hole)
{
    struct pattern *pattern = scanner->pattern;
    if (*scanner->at == '<' || *scanner->at == '>')
        for (size_t i = first_hole; i < pattern->count; i++)
            pattern->holes[i].around.delicate |= pattern->holes[i].around.quoting == QUOTING_NONE;
}

/* Paths within a quoted sentence or script are part of its text. Any other list repeats its word,
 * unless that is an inner one which has been seen to. */
static void mark_repeated(struct scanner *scanner, size_t first_hole, const char *word)
{
    struct pattern *pattern = scanner->pattern;
    bool has_blank = strcspn(word, " \t\n") < (size_t)(scanner->at - word), repeats = false;
    for (struct hole *hole = pattern->holes + first_hole; hole < pattern->holes + pattern->count;
         hole++) {
        enum spread spread = hole->placeholder.spread;
        if (spread == ONE_VALUE || hole->word_end > 0)
            continue;
        hole->joins |= spread != STARRED && has_blank && hole->around.quoting != QUOTING_NONE;
        repeats |= !hole->joins;
    }
    for (size_t i = first_hole; repeats && i < pattern->count; i++) {
        pattern->holes[i].word_start = (size_t)(word - scanner->text);
        pattern->holes[i].word_end = (size_t)(scanner->at - scanner->text);
    }
}

static void scan_word(struct list *list)
{
    struct scanner *scanner = list->scanner;
    struct surroundings around = list->around;
    around.delicate = list->position != AT_ARGUMENT || list->in_test;
    if (list->in_test && scanner->at >= list->clause_end)
        look_over_clause(list);
    if (list->in_test && list->numeric_clause)
        around.accepts = ACCEPTS_INTEGER;
    else if (list->duplicates)
        around.accepts = ACCEPTS_PLAIN;
    list->duplicates = false;

    const char *word = scanner->at;
    size_t first_hole = scanner->pattern->count;
    while (scanner->at < scanner->end && !strchr(WORD_ENDS, *scanner->at)) {
        const char *piece = scanner->at;
        bool may_assign = list->position == AT_COMMAND || piece == word;
        if (*piece == '[' && may_assign && piece >= list->brackets_end)
            scan_bracket(list, around);
        else
            scan_piece(scanner, around);
        if (scanner->at == piece + 1 && strchr("{[~", *piece)) {
            around.delicate = true;
            around.in_sequence = *piece == '{';
        }
    }
    guard_descriptor(scanner, first_hole);
    bool has_lists = scanner->vocabulary->has_lists || scanner->vocabulary->has_arguments;
    if (has_lists && scanner->pattern->count > first_hole)
        mark_repeated(scanner, first_hole, word);
    note_word(list, word, (size_t)(scanner->at - word));
}

static void scan_redirection(struct list *list)
{
    struct scanner *scanner = list->scanner;
    if (list->position == AT_COMMAND)
        list->position = IN_HEADING;
    if (strncmp(scanner->at, "<<<", 3) == 0) {
        scanner->at += 3;
    } else if (strncmp(scanner->at, "<<", 2) == 0) {
        struct surroundings around = list->around;
        /* Within $(...), bash also ends a document at a line that only starts with its delimiter.
         */
        around.by_variable |= list->nested;
        scan_delimiter(scanner, around, &list->documents);
    } else if (scanner->at[1] == '&') {
        list->duplicates = true;
        scanner->at += 2;
    } else {
        scanner->at++;
    }
}

/* Returns false for the parenthesis that ends the list. */
static bool scan_separator(struct list *list)
{
    char c = *list->scanner->at++;
    list->position = AT_COMMAND;
    if (c == '\n')
        scan_documents(list->scanner, &list->documents);
    else if (c == '(')
        list->parentheses++;
    else if (c == ')' && list->parentheses > 0)
        list->parentheses--;
    else if (c == ')')
        return !list->nested || list->cases > 0;
    return true;
}

void scan_commands(struct scanner *scanner, struct surroundings around, bool nested)
{
    struct list list = {.scanner = scanner,
                        .around = around,
                        .nested = nested,
                        .clause_end = scanner->at,
                        .brackets_end = scanner->at};
    for (bool open = true; open && scanner->at < scanner->end;) {
        const char *at = scanner->at;
        if (*at == ' ' || *at == '\t')
            scanner->at++;
        else if (strncmp(at, "\\\n", 2) == 0)
            scanner->at += 2;
        else if (*at == '#')
            scanner->at += strcspn(at, "\n");
        else if (strncmp(at, "((", 2) == 0)
            scan_arithmetic(scanner, around);
        else if (*at == '<' || *at == '>')
            scan_redirection(&list);
        else if (strchr(WORD_ENDS, *at))
            open = scan_separator(&list);
        else
            scan_word(&list);
    }
    scanner->lost |= list.documents.count > 0;
}

int pattern_scan(struct sheaf_ctx *ctx, struct pattern *pattern,
                 const struct vocabulary *vocabulary, const char *text)
{
    struct scanner scanner = {.ctx = ctx,
                              .pattern = pattern,
                              .vocabulary = vocabulary,
                              .text = text,
                              .at = text,
                              .end = text + strlen(text)};
    pattern->text = text;
    pattern->count = 0;
    pattern->is_plain = false;
    if (strchr(text, '{'))
        scan_commands(&scanner, (struct surroundings){0}, false);
    return scanner.failed ? -1 : 0;
}

int pattern_scan_plain(struct sheaf_ctx *ctx, struct pattern *pattern,
                       const struct vocabulary *vocabulary, const char *text)
{
    pattern->text = text;
    pattern->count = 0;
    pattern->is_plain = true;
    for (const char *brace = text; (brace = strchr(brace, '{')); brace++) {
        struct hole hole = {.start = (size_t)(brace - text)};
        hole.end = hole.start + placeholder_parse(vocabulary, brace, &hole.placeholder);
        if (hole.end == hole.start)
            continue;
        if (SHEAF_RESERVE(ctx, pattern->holes, pattern->capacity, pattern->count + 1) < 0)
            return -1;
        pattern->holes[pattern->count++] = hole;
    }
    return 0;
}
