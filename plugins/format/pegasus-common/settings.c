/* A record is a byte that tells what it is, then a string and its NUL, or a double. */
#include "settings.h"
#include "words.h"
#include <string.h>

static void add_tag(struct settings *settings, unsigned tag)
{
    unsigned char byte = (unsigned char)tag;
    sheaf_text_add_bytes(&settings->records, &byte, 1);
}

void settings_add_text(struct settings *settings, enum text_setting what, const char *text)
{
    add_tag(settings, what);
    add_string(&settings->records, text);
}

void settings_add_pair(struct settings *settings, enum text_setting what, const char *key,
                       const char *value)
{
    add_tag(settings, what);
    sheaf_text_add(&settings->records, key);
    sheaf_text_add(&settings->records, "=");
    add_string(&settings->records, value);
}

void settings_add_number(struct settings *settings, enum sheaf_number_field field,
                         enum strength strength, double value)
{
    add_tag(settings, TEXT_SETTINGS + strength * NUMBER_FIELDS + field);
    sheaf_text_add_bytes(&settings->records, &value, sizeof value);
}

void settings_clear(struct settings *settings)
{
    sheaf_text_clear(&settings->records);
    settings->profiles = 0;
}

void settings_free(struct settings *settings)
{
    sheaf_text_free(&settings->records);
}

static void apply_number(struct outcome *outcome, unsigned tag, const char *bytes)
{
    unsigned field = (tag - TEXT_SETTINGS) % NUMBER_FIELDS;
    bool outright = (tag - TEXT_SETTINGS) / NUMBER_FIELDS == OUTRIGHT;
    if (!outright && outcome->given_outright[field])
        return;
    memcpy(&outcome->number[field], bytes, sizeof(double));
    outcome->given[field] = true;
    outcome->given_outright[field] = outright;
}

const char *settings_apply(const char *records, struct outcome *outcome,
                           struct sheaf_workflow *flow, uint32_t task)
{
    for (unsigned tag; records && (tag = (unsigned char)*records++);) {
        if (tag >= TEXT_SETTINGS) {
            apply_number(outcome, tag, records);
            records += sizeof(double);
            continue;
        }
        outcome->text[tag] = records;
        if (flow && tag == SETTING_ENV)
            sheaf_task_append(flow, task, SHEAF_TASK_ENV, records);
        if (flow && tag == SETTING_PROPERTY)
            sheaf_task_append(flow, task, SHEAF_TASK_PROPERTIES, records);
        records = next_string(records);
    }
    return records;
}
