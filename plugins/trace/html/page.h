/* The sections of the page. */
#ifndef PLUGINS_TRACE_HTML_PAGE_H
#define PLUGINS_TRACE_HTML_PAGE_H

#include "model.h"
#include "template.h"
#include <math.h>
#include <stdio.h>

/* Only this many lanes are drawn. The figures cover them all. */
enum { MAX_LANES = 20000 };
/* Only this many kinds are named in the timeline, and this many get a row in a table. */
enum { MAX_KINDS = 1000, KINDS_SHOWN = 20 };

/* summary.c: what a run's figures say. */
void write_summary(const struct model *model, struct sheaf_output *out);
void write_losses(const struct model *model, struct sheaf_output *out);
/* usage.c */
int write_usage(struct sheaf_ctx *ctx, const struct model *model, struct sheaf_output *out);
/* tables.c */
int write_tables(struct sheaf_ctx *ctx, const struct model *model, struct sheaf_output *out);
/* requests.c: what each kind of a run asked for, used and should ask for. */
int write_requests(struct sheaf_ctx *ctx, const struct model *model, struct sheaf_output *out);
/* catalog.c: every task in full, packed for catalog.js. */
int write_catalog(struct sheaf_ctx *ctx, const struct model *model, struct sheaf_output *out);
/* lanes.c: the timeline, as JSON for data.js. */
int write_lanes(struct sheaf_ctx *ctx, const struct model *model, struct sheaf_output *out);

/* Texts for PART(), which last until the end of the statement. */
#define COUNT(count) sheaf_show_count(count).text
#define DURATION(seconds) sheaf_show_duration(seconds).text
#define SIZE(bytes) sheaf_show_size(bytes).text
#define INDEX(number) sheaf_show_integer(number).text
#define PERCENT(part, whole) show_percent(part, whole, 0).text
#define WIDTH(part, whole) show_percent(part, whole, 2).text

static inline struct sheaf_shown show_percent(double part, double whole, int decimals)
{
    struct sheaf_shown shown;
    double percent = whole > 0 ? fmin(fmax(100 * part / whole, 0), 1e9) : 0;
    if (!decimals && percent > 0 && percent < 0.5)
        return (struct sheaf_shown){"<1%"};
    snprintf(shown.text, sizeof shown.text, "%.*f%%", decimals, percent);
    return shown;
}

#endif
