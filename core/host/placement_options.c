/* The [placement] section. */
#include <sheaf/plugin.h>

const struct sheaf_option placement_options[] = {
    {"rule", SHEAF_CHOICE, "prefer|demand", "Whether a job may run away from its hosts"},
    {"weigh", SHEAF_CHOICE, "blocks|bytes", "What a replica's vote counts: 1, or the bytes read"},
    {"if_down", SHEAF_CHOICE, "fail|ignore",
     "When the locality service is down: stop, or plan without placement"},
    {"if_missing", SHEAF_CHOICE, "fail|ignore",
     "When the locality plugin does not know a file: stop, or give it no vote"},
    {"names", SHEAF_TEXT, NULL,
     "A file like /etc/hosts: on each line addresses and long names, then the scheduler's name"},
    {"short_names", SHEAF_BOOL, "no", "Cut the domain and port from hosts that `names` lacks"},
    {0},
};
