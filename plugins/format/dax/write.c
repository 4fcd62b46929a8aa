/* Writing a plan as a DAX 3.6. */
#include "../pegasus-common/records.h"
#include "../pegasus-common/words.h"
#include "../pegasus-common/xml_writer.h"
#include "dax.h"

#define NAMESPACE "http://pegasus.isi.edu/schema/DAX"

static void write_arguments(struct xml_writer *xml, const struct sheaf_text *words)
{
    if (words->length == 0)
        return;
    xml_open(xml, "argument");
    FOR_EACH_STRING (word, words) {
        if (word != words->data)
            xml_text(xml, " ");
        xml_text(xml, word);
    }
    xml_close(xml);
}

static void write_profiles(struct xml_writer *xml, const char *namespace,
                           const struct sheaf_text *pairs)
{
    FOR_EACH_STRING (string, pairs) {
        xml_open(xml, "profile");
        xml_attribute(xml, "namespace", namespace);
        xml_attribute(xml, "key", string);
        string = next_string(string);
        xml_text(xml, string);
        xml_close(xml);
    }
}

static void write_files(struct xml_writer *xml, const char *element, const char *link,
                        const struct sheaf_text *names)
{
    FOR_EACH_STRING (name, names) {
        xml_open(xml, element);
        xml_attribute(xml, "name", name);
        xml_attribute(xml, "link", link);
        xml_close(xml);
    }
}

/* Leaves out an empty part. */
static void write_name_part(struct xml_writer *xml, unsigned part, const char *text)
{
    static const char *const names[] = {"namespace", "name", "version", "file"};
    if (text && *text)
        xml_attribute(xml, names[part], text);
}

static void write_pfn(struct xml_writer *xml, const char *url, const char *site)
{
    xml_open(xml, "pfn");
    xml_attribute(xml, "url", url);
    xml_attribute(xml, "site", site);
    xml_close(xml);
}

static void write_replicas(struct xml_writer *xml, const struct sheaf_text *replicas)
{
    const char *replica[REPLICA_STRINGS];
    for (size_t at = 0; take_strings(replicas, &at, replica, REPLICA_STRINGS);) {
        xml_open(xml, "file");
        xml_attribute(xml, "name", replica[REPLICA_NAME]);
        write_pfn(xml, replica[REPLICA_URL], replica[REPLICA_SITE]);
        xml_close(xml);
    }
}

static int write_executables(struct xml_writer *xml, const struct sheaf_text *entries)
{
    const char *entry[ENTRY_STRINGS];
    for (size_t at = 0; take_strings(entries, &at, entry, ENTRY_STRINGS);) {
        bool installed = entry[ENTRY_PROGRAM][0] == '/';
        SHEAF_AUTOFREE char *url =
            sheaf_asprintf(xml->ctx, "%s%s", installed ? "file://" : "", entry[ENTRY_PROGRAM]);
        if (!url)
            return -1;
        xml_open(xml, "executable");
        for (unsigned i = ENTRY_NAMESPACE; i <= ENTRY_VERSION; i++)
            write_name_part(xml, i, entry[i]);
        xml_attribute(xml, "installed", installed ? "true" : "false");
        write_pfn(xml, url, entry[ENTRY_SITE]);
        xml_close(xml);
    }
    return 0;
}

static const char *element_of(const struct records *records)
{
    if (records->form == FROM_PEGASUS_WORKFLOW)
        return "dax";
    return records->form == FROM_CONDOR_WORKFLOW ? "dag" : "job";
}

static void write_job(struct xml_writer *xml, const struct records *records)
{
    const struct sheaf_text *part = records->part;
    xml_open(xml, element_of(records));
    xml_attribute(xml, "id", records->nodes.node.id);
    for (unsigned i = RECORD_NAMESPACE; i <= RECORD_FILE; i++)
        write_name_part(xml, i, part[i].data);
    write_arguments(xml, &part[RECORD_ARGUMENTS]);
    write_profiles(xml, "hints", &part[RECORD_SELECTOR]); /* its name in the days of the DAX */
    write_profiles(xml, "pegasus", &part[RECORD_PEGASUS]);
    write_profiles(xml, "dagman", &part[RECORD_DAGMAN]);
    write_profiles(xml, "env", &part[RECORD_ENV]);
    write_files(xml, "stdin", "input", &part[RECORD_STDIN]);
    write_files(xml, "stdout", "output", &part[RECORD_STDOUT]);
    write_files(xml, "stderr", "output", &part[RECORD_STDERR]);
    write_files(xml, "uses", "input", &part[RECORD_INPUTS]);
    write_files(xml, "uses", "output", &part[RECORD_OUTPUTS]);
    xml_close(xml);
}

static void write_parents(struct xml_writer *xml, const struct nodes *nodes, uint32_t job)
{
    struct sheaf_span parents = sheaf_job_parents(nodes->plan, job);
    if (parents.count == 0)
        return;
    xml_open(xml, "child");
    xml_attribute(xml, "ref", node_id(nodes, job));
    for (uint32_t i = 0; i < parents.count; i++) {
        xml_open(xml, "parent");
        xml_attribute(xml, "ref", node_id(nodes, parents.at[i]));
        xml_close(xml);
    }
    xml_close(xml);
}

static int write_adag(struct xml_writer *xml, struct records *records)
{
    uint32_t count = sheaf_job_count(records->nodes.plan);
    xml_open(xml, "adag");
    xml_attribute(xml, "xmlns", NAMESPACE);
    xml_attribute(xml, "xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance");
    xml_attribute(xml, "xsi:schemaLocation",
                  NAMESPACE " http://pegasus.isi.edu/schema/dax-3.6.xsd");
    xml_attribute(xml, "version", "3.6");
    xml_attribute(xml, "name", records->workflow_name.data);
    write_replicas(xml, &records->replicas);
    if (write_executables(xml, &records->transformations) < 0)
        return -1;
    for (uint32_t job = 0; job < count && !xml->failed; job++) {
        if (records_get(records, job) < 0)
            return -1;
        write_job(xml, records);
        if (xml->failed)
            return sheaf_fail_within(xml->ctx, "job \"%s\"", records->nodes.node.id);
    }
    for (uint32_t job = 0; job < count; job++)
        write_parents(xml, &records->nodes, job);
    return 0;
}

int dax_write(struct sheaf_ctx *ctx, const struct sheaf_plan *plan, struct sheaf_output *out)
{
    struct records records;
    int result = records_start(&records, ctx, plan);
    if (result == 0) {
        struct xml_writer xml;
        xml_start(&xml, ctx, out);
        if (write_adag(&xml, &records) < 0)
            xml.failed = true;
        result = xml_finish(&xml);
    }
    records_free(&records);
    return result;
}
