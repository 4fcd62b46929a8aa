/* Recording failures, and passing warnings to the listener. */
#include "core/base/context.h"
#include "core/base/printable.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct sheaf_ctx *context_isolate(struct isolated *isolated, const struct sheaf_ctx *like)
{
    isolated->ctx = like ? *like : (struct sheaf_ctx){0};
    isolated->ctx.diagnostics = &isolated->diagnostics;
    isolated->diagnostics.listener = like ? like->diagnostics->listener : NULL;
    isolated->diagnostics.listener_data = like ? like->diagnostics->listener_data : NULL;
    sheaf_recover(&isolated->ctx);
    return &isolated->ctx;
}

int context_adopt_failure(struct sheaf_ctx *ctx, struct sheaf_ctx *from)
{
    if (from->diagnostics == ctx->diagnostics)
        return -1;
    if (!sheaf_fault(ctx)) {
        ctx->diagnostics->fault = sheaf_fault(from);
        ctx->diagnostics->plugin_misbehaved = from->diagnostics->plugin_misbehaved;
        ctx->diagnostics->error_number = from->diagnostics->error_number;
        memcpy(ctx->diagnostics->error, sheaf_error(from), strlen(sheaf_error(from)) + 1);
    }
    sheaf_recover(from);
    return -1;
}

/* Messages are built on the stack, so that running out of memory can be reported too. */
SHEAF_PRINTF(4, 0)
static void compose(char *message, const char *prefix, const char *suffix, const char *format,
                    va_list arguments)
{
    char body[MESSAGE_SIZE], whole[3 * MESSAGE_SIZE];
    vsnprintf(body, sizeof body, format, arguments);
    snprintf(whole, sizeof whole, "%s%s%s%s", prefix, body, *suffix ? ": " : "", suffix);
    printable_copy(message, MESSAGE_SIZE, whole, strlen(whole));
}

int context_vfail(struct sheaf_ctx *ctx, enum sheaf_fault fault, const char *prefix,
                  const char *format, va_list arguments)
{
    if (!sheaf_fault(ctx)) {
        ctx->diagnostics->fault = fault;
        compose(ctx->diagnostics->error, prefix, "", format, arguments);
    }
    return -1;
}

int sheaf_fail(struct sheaf_ctx *ctx, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    context_vfail(ctx, SHEAF_FAULT_INPUT, "", format, arguments);
    va_end(arguments);
    return -1;
}

int sheaf_fail_at(struct sheaf_ctx *ctx, const char *file, uint64_t line, const char *format, ...)
{
    char place[MESSAGE_SIZE];
    if (line)
        snprintf(place, sizeof place, "%s:%" PRIu64 ": ", file, line);
    else
        snprintf(place, sizeof place, "%s: ", file);
    va_list arguments;
    va_start(arguments, format);
    context_vfail(ctx, SHEAF_FAULT_INPUT, place, format, arguments);
    va_end(arguments);
    return -1;
}

int sheaf_fail_system(struct sheaf_ctx *ctx, int error, const char *format, ...)
{
    if (sheaf_fault(ctx))
        return -1;
    va_list arguments;
    va_start(arguments, format);
    ctx->diagnostics->fault = SHEAF_FAULT_SYSTEM;
    ctx->diagnostics->error_number = error;
    compose(ctx->diagnostics->error, "", error ? strerror(error) : "", format, arguments);
    va_end(arguments);
    return -1;
}

int sheaf_fail_within(struct sheaf_ctx *ctx, const char *format, ...)
{
    if (!sheaf_fault(ctx))
        ctx->diagnostics->fault = SHEAF_FAULT_INPUT;
    va_list arguments;
    va_start(arguments, format);
    compose(ctx->diagnostics->error, "", sheaf_error(ctx), format, arguments);
    va_end(arguments);
    return -1;
}

int sheaf_fail_memory(struct sheaf_ctx *ctx)
{
    return sheaf_fail_system(ctx, 0, "out of memory");
}

enum sheaf_fault sheaf_fault(const struct sheaf_ctx *ctx)
{
    return ctx->diagnostics->fault;
}

const char *sheaf_error(const struct sheaf_ctx *ctx)
{
    return ctx->diagnostics->error;
}

void sheaf_recover(struct sheaf_ctx *ctx)
{
    ctx->diagnostics->fault = SHEAF_FAULT_NONE;
    ctx->diagnostics->plugin_misbehaved = false;
    ctx->diagnostics->error_number = 0;
    ctx->diagnostics->error[0] = '\0';
}

SHEAF_PRINTF(3, 0)
static void tell(struct sheaf_ctx *ctx, bool warning, const char *format, va_list arguments)
{
    char message[MESSAGE_SIZE];
    if (!ctx->diagnostics->listener)
        return;
    compose(message, "", "", format, arguments);
    ctx->diagnostics->listener(ctx->diagnostics->listener_data, warning, message);
}

void sheaf_warn(struct sheaf_ctx *ctx, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(ctx, true, format, arguments);
    va_end(arguments);
}

void sheaf_note(struct sheaf_ctx *ctx, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(ctx, false, format, arguments);
    va_end(arguments);
}
