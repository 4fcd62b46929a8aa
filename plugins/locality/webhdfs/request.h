/* One question to a NameNode, and what came of it. */
#ifndef PLUGINS_LOCALITY_WEBHDFS_REQUEST_H
#define PLUGINS_LOCALITY_WEBHDFS_REQUEST_H

#include <curl/curl.h>
#include <sheaf/locality.h>
#include <sheaf/text.h>

struct question {
    const char *server; /* a URL */
    uint32_t file;
    bool old_operation; /* GET_BLOCK_LOCATIONS, for a server without GETFILEBLOCKLOCATIONS */
};

/* Serves one question after another. Start from zeroes. */
struct request {
    CURL *curl;
    struct question question;
    struct sheaf_text body;
    char trouble[1024]; /* why the last attempt should be repeated */
    char curl_error[CURL_ERROR_SIZE];
};

enum outcome {
    OUTCOME_FAILED = -1, /* for good, with a failure recorded */
    OUTCOME_ANSWERED,    /* with blocks, or that there is no such file */
    OUTCOME_UNKNOWN_OPERATION,
    OUTCOME_TROUBLE, /* that may pass */
};

/* Makes `curl` ready to ask about a path inside HDFS, as the plugin's options say. */
int request_prepare(struct sheaf_ctx *ctx, struct request *request, struct question question,
                    const char *path);
enum outcome request_conclude(struct sheaf_ctx *ctx, struct request *request, CURLcode result,
                              struct sheaf_blocks *blocks);
void request_free(struct request *request);

/* A server's URL less its scheme and password, for messages. */
const char *server_name(const char *url);

#endif
