/* Allocation that records its own failure. */
#include "core/base/context.h"
#include <stdio.h>
#include <string.h>

void *sheaf_alloc(struct sheaf_ctx *ctx, size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory)
        sheaf_fail_memory(ctx);
    return memory;
}

char *sheaf_strdup(struct sheaf_ctx *ctx, const char *text)
{
    char *copy = strdup(text);
    if (!copy)
        sheaf_fail_memory(ctx);
    return copy;
}

char *sheaf_asprintf(struct sheaf_ctx *ctx, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length >= 0)
        return text;
    sheaf_fail_memory(ctx);
    return NULL;
}

int sheaf_reserve(struct sheaf_ctx *ctx, void *array, size_t *capacity, size_t count, size_t size)
{
    if (count <= *capacity)
        return 0;
    size_t wanted = *capacity < 8 ? 16 : *capacity * 2;
    if (wanted < count)
        wanted = count;
    void *elements;
    memcpy(&elements, array, sizeof elements);
    size_t bytes;
    elements = __builtin_mul_overflow(wanted, size, &bytes) ? NULL : realloc(elements, bytes);
    if (!elements)
        return sheaf_fail_memory(ctx);
    memcpy(array, &elements, sizeof elements);
    *capacity = wanted;
    return 0;
}

void sheaf_free_at(void *pointer_address)
{
    void *pointer;
    memcpy(&pointer, pointer_address, sizeof pointer);
    free(pointer);
}
