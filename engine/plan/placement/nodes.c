#include "engine/plan/placement/nodes.h"
#include "core/base/context.h"
#include <ctype.h>
#include <sheaf/locality.h>
#include <string.h>

/* The content of the `names` file. */
struct aliases {
    struct sheaf_names *words; /* in lower case, for host names have no case */
    struct sheaf_names *nodes;
    uint32_t *node; /* of each word */
    size_t capacity;
};

static void lower_case(char *lower, const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++)
        lower[i] = (char)tolower((unsigned char)name[i]);
}

/* The first line to name a word wins, as in /etc/hosts. */
static int add_alias(struct sheaf_ctx *ctx, struct aliases *aliases, char *word, uint32_t node)
{
    size_t length = strlen(word), known = sheaf_names_count(aliases->words);
    if (node_check_name(ctx, word, length) < 0 ||
        SHEAF_RESERVE(ctx, aliases->node, aliases->capacity, known + 1) < 0)
        return -1;
    lower_case(word, word, length);
    aliases->node[known] = node;
    return sheaf_names_add(aliases->words, word, length) == SHEAF_NONE ? -1 : 0;
}

static int add_line(struct sheaf_ctx *ctx, struct aliases *aliases, char *line)
{
    static const char separators[] = " \t,;\"";
    size_t end = strcspn(line, "#");
    while (end > 0 && strchr(separators, line[end - 1]))
        end--;
    line[end] = '\0';
    size_t start = end;
    while (start > 0 && !strchr(separators, line[start - 1]))
        start--;
    if (end == 0)
        return 0;
    if (start == strspn(line, separators))
        return sheaf_fail(ctx, "expected addresses or long names, and then the node's name");
    if (node_check_name(ctx, line + start, end - start) < 0)
        return -1;
    uint32_t node = sheaf_names_add(aliases->nodes, line + start, end - start);
    if (node == SHEAF_NONE)
        return -1;
    char *rest;
    for (char *word = strtok_r(line, separators, &rest); word;
         word = strtok_r(NULL, separators, &rest))
        if (add_alias(ctx, aliases, word, node) < 0)
            return -1;
    return 0;
}

static int read_aliases(struct sheaf_ctx *ctx, struct aliases *aliases, const char *path)
{
    if (!(aliases->words = sheaf_names_new(ctx)) || !(aliases->nodes = sheaf_names_new(ctx)))
        return -1;
    if (!path)
        return 0;
    struct sheaf_input *in = sheaf_input_open(ctx, path);
    if (!in)
        return -1;
    int more;
    for (char *line; (more = sheaf_input_line(in, &line)) > 0;)
        if (add_line(ctx, aliases, line) < 0) {
            more = sheaf_fail_within(ctx, "%s:%llu", path,
                                     (unsigned long long)sheaf_input_line_number(in));
            break;
        }
    sheaf_input_close(in);
    return more;
}

struct name {
    const char *text;
    size_t length;
    uint32_t host;
};

/* Takes the host from "host:port" or "[IPv6]:port". A bare IPv6 address has no port. */
static struct name without_port(struct name name)
{
    const char *colon = strrchr(name.text, ':');
    if (!colon || colon == name.text)
        return name;
    size_t length = (size_t)(colon - name.text);
    if (name.text[0] == '[' && colon[-1] == ']' && length > 2)
        return (struct name){name.text + 1, length - 2, name.host};
    if (strchr(name.text, ':') == colon)
        name.length = length;
    return name;
}

static struct name without_domain(struct name name)
{
    bool is_address =
        memchr(name.text, ':', name.length) || strspn(name.text, "0123456789.") >= name.length;
    const char *dot = memchr(name.text, '.', name.length);
    if (dot && dot != name.text && !is_address)
        name.length = (size_t)(dot - name.text);
    return name;
}

static struct name node_name(const struct aliases *aliases, struct name host, bool shorten)
{
    const struct name tries[] = {host, without_port(host)};
    for (size_t i = 0; i < SHEAF_COUNT_OF(tries) && aliases->node; i++) {
        char lower[SHEAF_MAX_HOST_NAME];
        lower_case(lower, tries[i].text, tries[i].length);
        uint32_t word = sheaf_names_find(aliases->words, lower, tries[i].length);
        if (word != SHEAF_NONE) {
            const char *node = sheaf_names_text(aliases->nodes, aliases->node[word]);
            return (struct name){node, strlen(node), host.host};
        }
    }
    return shorten ? without_domain(without_port(host)) : host;
}

static int compare_names(const void *first, const void *second)
{
    const struct name *a = first, *b = second;
    int order = memcmp(a->text, b->text, a->length < b->length ? a->length : b->length);
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

static int name_nodes(struct sheaf_ctx *ctx, const struct aliases *aliases, bool shorten,
                      const struct sheaf_names *hosts, struct sheaf_names *nodes, uint32_t *node_of)
{
    uint32_t count = sheaf_names_count(hosts);
    SHEAF_AUTOFREE struct name *names = sheaf_alloc(ctx, count, sizeof *names);
    if (!names)
        return -1;
    for (uint32_t host = 0; host < count; host++) {
        const char *text = sheaf_names_text(hosts, host);
        names[host] = node_name(aliases, (struct name){text, strlen(text), host}, shorten);
    }
    qsort(names, count, sizeof *names, compare_names);
    for (const struct name *name = names; name < names + count; name++)
        if ((node_of[name->host] = sheaf_names_add(nodes, name->text, name->length)) == SHEAF_NONE)
            return -1;
    return sheaf_fault(ctx) ? -1 : 0; /* a lookup may have run out of memory */
}

struct sheaf_names *nodes_for_hosts(struct sheaf_ctx *ctx,
                                    const struct placement_settings *settings,
                                    const struct sheaf_names *hosts, uint32_t *node_of)
{
    struct aliases aliases = {0};
    struct sheaf_names *nodes = sheaf_names_new(ctx);
    if (!nodes || read_aliases(ctx, &aliases, settings->names) < 0 ||
        name_nodes(ctx, &aliases, settings->short_names, hosts, nodes, node_of) < 0) {
        sheaf_names_free(nodes);
        nodes = NULL;
    }
    sheaf_names_free(aliases.words);
    sheaf_names_free(aliases.nodes);
    free(aliases.node);
    return nodes;
}
