/* No locality: with no operation, the host gathers no paths and places nothing. */
#include <sheaf/locality.h>

static const struct sheaf_locality ops = {0};
SHEAF_LOCALITY(ops, .name = "none", .summary = "Place nothing: all hosts are equally near");
