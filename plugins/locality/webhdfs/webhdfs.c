/* Blocks and hosts from a NameNode's REST interface: several requests at once, over connections
 * that stay open. The first goes alone, and finds which server and operation the rest should use.
 */
#include "../common/paths.h"
#include "request.h"
#include <poll.h>
#include <string.h>
#include <time.h>

enum { MOST_SERVERS = 16, MOST_CONNECTIONS = 256 };
enum { FIRST_PAUSE_MS = 250, MOST_DOUBLINGS = 5, LONGEST_POLL_MS = 1000, IDLE_MS = 10 };

struct slot {
    struct request request;
    enum { IDLE, WAITING, SENT } state;
    uint32_t file;
    int64_t attempts; /* that met trouble */
    int64_t due;      /* milliseconds, while waiting */
};

struct session {
    struct sheaf_ctx *ctx;
    const char *const *paths;
    uint32_t count, started, answered;
    struct sheaf_blocks *blocks;
    struct speller speller;

    char *urls; /* holds `servers` */
    const char *servers[MOST_SERVERS];
    uint32_t server_count, server;
    bool old_operation;

    CURLM *multi;
    struct slot *slots;
    size_t slot_count;
};

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static int check(struct session *s, CURLMcode code)
{
    if (code == CURLM_OK)
        return 0;
    return sheaf_fail_system(s->ctx, 0, "libcurl: %s", curl_multi_strerror(code));
}

static int send_request(struct session *s, struct slot *slot)
{
    const char *path =
        speller_in_service(&s->speller, s->paths[slot->file], sheaf_option_text(s->ctx, "mount"));
    struct question question = {s->servers[s->server], slot->file, s->old_operation};
    if (!path || request_prepare(s->ctx, &slot->request, question, path) < 0 ||
        check(s, curl_multi_add_handle(s->multi, slot->request.curl)) < 0)
        return -1;
    slot->state = SENT;
    return 0;
}

/* Sends what is due, and returns the milliseconds until more will be. */
static int send_due(struct session *s)
{
    int64_t now = now_ms(), wait = LONGEST_POLL_MS;
    size_t usable = s->answered ? s->slot_count : 1;
    for (struct slot *slot = s->slots; slot < s->slots + usable; slot++) {
        if (slot->state == IDLE && s->started < s->count) {
            slot->state = WAITING;
            slot->file = s->started++;
            slot->attempts = slot->due = 0;
        }
        if (slot->state != WAITING)
            continue;
        if (slot->due <= now && send_request(s, slot) < 0)
            return -1;
        if (slot->due > now && slot->due - now < wait)
            wait = slot->due - now;
    }
    return (int)wait;
}

/* Turns to the next server at once, and pauses, ever longer, when all have had their turn. */
static int try_again(struct session *s, struct slot *slot)
{
    const char *server = slot->request.question.server;
    int64_t rounds = ++slot->attempts / s->server_count;
    if (rounds > sheaf_option_integer(s->ctx, "retries"))
        return sheaf_fail_system(s->ctx, 0, "WebHDFS at %s is down: %s", server_name(server),
                                 slot->request.trouble);
    if (server == s->servers[s->server])
        s->server = (s->server + 1) % s->server_count;
    if (slot->attempts % s->server_count == 0)
        slot->due =
            now_ms() + (FIRST_PAUSE_MS << (rounds > MOST_DOUBLINGS ? MOST_DOUBLINGS : rounds - 1));
    return 0;
}

static int conclude(struct session *s, CURL *curl, CURLcode result)
{
    struct slot *slot = s->slots;
    while (slot->request.curl != curl)
        slot++;
    curl_multi_remove_handle(s->multi, curl);
    slot->state = WAITING;
    switch (request_conclude(s->ctx, &slot->request, result, s->blocks)) {
    case OUTCOME_ANSWERED:
        slot->state = IDLE;
        s->answered++;
        return 0;
    case OUTCOME_UNKNOWN_OPERATION:
        s->old_operation = true;
        return 0;
    case OUTCOME_TROUBLE:
        return try_again(s, slot);
    default:
        return sheaf_fail_within(s->ctx, "%s", s->paths[slot->file]);
    }
}

/* With no socket to wait on, curl_multi_wait() returns at once. curl_multi_poll() does not, but
 * RHEL 8's libcurl lacks it. */
static int await_activity(struct session *s, int milliseconds)
{
    int active = 0;
    if (check(s, curl_multi_wait(s->multi, NULL, 0, milliseconds, &active)) < 0)
        return -1;
    if (active == 0)
        poll(NULL, 0, milliseconds < IDLE_MS ? milliseconds : IDLE_MS);
    return 0;
}

static int ask_all(struct session *s)
{
    while (s->answered < s->count) {
        int wait = send_due(s), unused;
        if (wait < 0 || check(s, curl_multi_perform(s->multi, &unused)) < 0)
            return -1;
        CURLMsg *message = curl_multi_info_read(s->multi, &unused);
        if (!message && await_activity(s, wait) < 0)
            return -1;
        for (; message; message = curl_multi_info_read(s->multi, &unused))
            if (message->msg == CURLMSG_DONE &&
                conclude(s, message->easy_handle, message->data.result) < 0)
                return -1;
    }
    return 0;
}

static int add_server(struct session *s, char *url)
{
    static const char prefix[] = "/webhdfs/v1";
    size_t length = strlen(url);
    while (length > 0 && url[length - 1] == '/')
        url[--length] = '\0';
    if (length > strlen(prefix) && strcmp(url + length - strlen(prefix), prefix) == 0)
        url[length - strlen(prefix)] = '\0';
    if (strncmp(url, "http://", 7) != 0 && strncmp(url, "https://", 8) != 0)
        return sheaf_option_fail(s->ctx, "url", "expected http://HOST:PORT or https://HOST:PORT");
    if (s->server_count == MOST_SERVERS)
        return sheaf_option_fail(s->ctx, "url", "it may list at most %d servers", MOST_SERVERS);
    s->servers[s->server_count++] = url;
    return 0;
}

static int open_session(struct session *s)
{
    const char *urls = sheaf_option_text(s->ctx, "url");
    s->urls = sheaf_strdup(s->ctx, urls ? urls : "");
    if (!s->urls)
        return -1;
    for (char *rest, *url = strtok_r(s->urls, " ", &rest); url; url = strtok_r(NULL, " ", &rest))
        if (add_server(s, url) < 0)
            return -1;
    if (s->server_count == 0)
        return sheaf_fail(s->ctx,
                          "locality \"webhdfs\" needs a NameNode: --locality webhdfs,url=URL");
    size_t connections = (size_t)sheaf_option_integer(s->ctx, "connections");
    if (connections > MOST_CONNECTIONS)
        return sheaf_option_fail(s->ctx, "connections", "it must be at most %d", MOST_CONNECTIONS);
    if (!(s->slots = sheaf_alloc(s->ctx, connections, sizeof *s->slots)))
        return -1;
    s->slot_count = connections;
    if (!(s->multi = curl_multi_init()))
        return check(s, CURLM_OUT_OF_MEMORY);
    /* By default the cache shrinks whenever few requests are under way. */
    return check(s, curl_multi_setopt(s->multi, CURLMOPT_MAXCONNECTS, (long)connections));
}

static void close_session(struct session *s)
{
    for (size_t i = 0; i < s->slot_count; i++) {
        if (s->slots[i].state == SENT)
            curl_multi_remove_handle(s->multi, s->slots[i].request.curl);
        request_free(&s->slots[i].request);
    }
    curl_multi_cleanup(s->multi);
    speller_free(&s->speller);
    free(s->slots);
    free(s->urls);
}

static int locate(struct sheaf_ctx *ctx, const char *const *paths, uint32_t count,
                  struct sheaf_blocks *blocks)
{
    CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
    if (started != CURLE_OK)
        return sheaf_fail_system(ctx, 0, "libcurl: %s", curl_easy_strerror(started));
    struct session session = {
        .ctx = ctx, .paths = paths, .count = count, .blocks = blocks, .speller.ctx = ctx};
    int result = open_session(&session) < 0 || !session.slots ? -1 : ask_all(&session);
    close_session(&session);
    curl_global_cleanup();
    return result;
}

static const struct sheaf_option options[] = {
    {"url", SHEAF_TEXT, NULL,
     "The NameNode or gateway; several, separated by spaces, for failover"},
    {"user", SHEAF_TEXT, NULL, "The user to ask as"},
    {"ca_file", SHEAF_TEXT, NULL, "A PEM file of the authorities to trust for https"},
    {"timeout", SHEAF_DURATION, "30s", "How long one request may take; 0 for no limit"},
    {"retries", SHEAF_INTEGER, "3", "How often to repeat a request that met passing trouble"},
    {"connections", SHEAF_COUNT, "8", "Requests at once"},
    MOUNT_OPTION,
    {0},
};
static const struct sheaf_locality ops = {.locate = locate};
SHEAF_LOCALITY(ops, .name = "webhdfs", .summary = "Ask an HDFS NameNode over HTTP",
               .options = options);
