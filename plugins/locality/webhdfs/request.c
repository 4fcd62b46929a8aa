#include "request.h"
#include "reply.h"
#include <errno.h>
#include <math.h>
#include <string.h>

enum { LARGEST_REPLY = 256 << 20 };

enum {
    HTTP_OK = 200,
    HTTP_BAD_REQUEST = 400,
    HTTP_NOT_FOUND = 404,
    HTTP_TOO_MANY_REQUESTS = 429,
    HTTP_SERVER_ERROR = 500,
};

const char *server_name(const char *url)
{
    const char *at = strrchr(url, '@');
    return at ? at + 1 : strstr(url, "://") + 3;
}

static size_t receive(char *bytes, size_t size, size_t count, void *data)
{
    struct sheaf_text *body = data;
    sheaf_text_add_bytes(body, bytes, size * count);
    return body->failed || body->length > LARGEST_REPLY ? 0 : size * count;
}

/* Certificates are verified and redirects refused, as libcurl does unless told otherwise. */
static bool configure(struct sheaf_ctx *ctx, struct request *request)
{
    const char *authorities = sheaf_option_text(ctx, "ca_file");
    long timeout = lround(ceil(1000 * sheaf_option_real(ctx, "timeout")));
    CURL *curl = request->curl = curl_easy_init();
    return curl && !curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive) &&
           !curl_easy_setopt(curl, CURLOPT_WRITEDATA, &request->body) &&
           !curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, request->curl_error) &&
           !curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L) &&
           !curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, timeout) &&
           (!authorities || !curl_easy_setopt(curl, CURLOPT_CAINFO, authorities));
}

static void add_escaped(struct sheaf_text *url, const char *text, size_t length)
{
    char *escaped = curl_easy_escape(NULL, text, (int)length);
    sheaf_text_add(url, escaped ? escaped : "");
    url->failed |= !escaped;
    curl_free(escaped);
}

int request_prepare(struct sheaf_ctx *ctx, struct request *request, struct question question,
                    const char *path)
{
    SHEAF_AUTOTEXT struct sheaf_text url = {0};
    sheaf_text_printf(&url, "%s/webhdfs/v1", question.server);
    for (const char *slash = path, *end; *slash; slash = end) {
        end = strchrnul(slash + 1, '/');
        sheaf_text_add(&url, "/");
        add_escaped(&url, slash + 1, (size_t)(end - slash - 1));
    }
    sheaf_text_add(&url, question.old_operation ? "?op=GET_BLOCK_LOCATIONS"
                                                : "?op=GETFILEBLOCKLOCATIONS");
    const char *user = sheaf_option_text(ctx, "user");
    if (user) {
        sheaf_text_add(&url, "&user.name=");
        add_escaped(&url, user, strlen(user));
    }
    if (!sheaf_text_get(ctx, &url))
        return -1;
    if ((!request->curl && !configure(ctx, request)) ||
        curl_easy_setopt(request->curl, CURLOPT_URL, url.data))
        return sheaf_fail_system(ctx, ENOMEM, "cannot prepare a request with libcurl");
    request->question = question;
    sheaf_text_clear(&request->body);
    return 0;
}

static enum outcome conclude_transfer(struct sheaf_ctx *ctx, struct request *request,
                                      CURLcode result)
{
    const char *server = server_name(request->question.server);
    const char *cause = *request->curl_error ? request->curl_error : curl_easy_strerror(result);
    switch (result) {
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        return sheaf_fail(ctx,
                          "cannot verify the certificate of %s: %s; "
                          "the option ca_file names the authorities to trust",
                          server, cause);
    case CURLE_URL_MALFORMAT:
        return sheaf_option_fail(ctx, "url", "%s", cause);
    case CURLE_WRITE_ERROR:
        if (!sheaf_text_get(ctx, &request->body))
            return OUTCOME_FAILED;
        return sheaf_fail(ctx, "the reply of %s is larger than 256 MiB", server);
    default:
        snprintf(request->trouble, sizeof request->trouble, "%s", cause);
        return OUTCOME_TROUBLE;
    }
}

static bool may_pass(long status, const char *exception)
{
    return status >= HTTP_SERVER_ERROR || status == HTTP_TOO_MANY_REQUESTS ||
           strcmp(exception, "StandbyException") == 0 ||
           strcmp(exception, "RetriableException") == 0 ||
           strcmp(exception, "SafeModeException") == 0;
}

static enum outcome conclude_refusal(struct sheaf_ctx *ctx, struct request *request, long status)
{
    struct remote_exception exception = reply_read_exception(&request->body);
    if (status == HTTP_BAD_REQUEST && !request->question.old_operation)
        return OUTCOME_UNKNOWN_OPERATION;
    /* A directory gets the same exception, in other words. */
    if (status == HTTP_NOT_FOUND && strcmp(exception.name, "FileNotFoundException") == 0 &&
        strncmp(exception.message, "Path is not a file", strlen("Path is not a file")) != 0)
        return OUTCOME_ANSWERED;
    snprintf(request->trouble, sizeof request->trouble, "HTTP %ld%s%s", status,
             *exception.message ? ": " : "", exception.message);
    if (may_pass(status, exception.name))
        return OUTCOME_TROUBLE;
    return sheaf_fail(ctx, "%s answered %s", server_name(request->question.server),
                      request->trouble);
}

enum outcome request_conclude(struct sheaf_ctx *ctx, struct request *request, CURLcode result,
                              struct sheaf_blocks *blocks)
{
    if (result != CURLE_OK)
        return conclude_transfer(ctx, request, result);
    long status = 0;
    curl_easy_getinfo(request->curl, CURLINFO_RESPONSE_CODE, &status);
    if (status != HTTP_OK)
        return conclude_refusal(ctx, request, status);
    int understood = reply_read_blocks(ctx, &request->body, request->question.file, blocks);
    if (understood == 0)
        return sheaf_fail(ctx, "the reply of %s is not a list of blocks; is that a NameNode?",
                          server_name(request->question.server));
    return understood < 0 ? OUTCOME_FAILED : OUTCOME_ANSWERED;
}

void request_free(struct request *request)
{
    curl_easy_cleanup(request->curl);
    sheaf_text_free(&request->body);
}
