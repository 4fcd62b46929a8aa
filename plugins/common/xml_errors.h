/* libxml2 reports some errors, such as in decoding and allocating, only to the thread's handlers,
 * which print them. Its writer may then drop text and still return success. */
#ifndef PLUGINS_COMMON_XML_ERRORS_H
#define PLUGINS_COMMON_XML_ERRORS_H

#include <libxml/globals.h>
#include <libxml/xmlerror.h>
#include <stdbool.h>

struct xml_handlers {
    xmlStructuredErrorFunc structured;
    xmlGenericErrorFunc generic;
    void *structured_data, *generic_data;
};

/* Replaces this thread's handlers, and returns the old ones, to be put back in the same way. An
 * error goes to `generic` if it has no structure or if `structured` is NULL. */
static inline struct xml_handlers swap_xml_handlers(struct xml_handlers handlers)
{
    struct xml_handlers old = {xmlStructuredError, xmlGenericError, xmlStructuredErrorContext,
                               xmlGenericErrorContext};
    xmlSetStructuredErrorFunc(handlers.structured_data, handlers.structured);
    xmlSetGenericErrorFunc(handlers.generic_data, handlers.generic);
    return old;
}

/* A generic handler that sets the bool at `generic_data`. It cannot trust its own argument, which
 * for some errors is a parser instead. */
static inline void flag_xml_error(void *data, const char *format, ...)
{
    (void)data, (void)format;
    *(bool *)xmlGenericErrorContext = true;
}

#endif
