/* Stands in for catalog_yaml.c where there is no libyaml. */
#include "catalog.h"

int catalog_read_yaml(struct sheaf_ctx *ctx, struct sheaf_input *in, struct catalog *catalog)
{
    (void)catalog;
    return sheaf_fail_at(ctx, sheaf_input_name(in), 0,
                         "this sheaf was built without libyaml, so it cannot read a YAML catalog");
}
