/* Compiled twice: for the installed copy, and for the build tree. */
#include "engine/settings/installation.h"

const struct installation installation = {
    .plugins = PLUGIN_DIRECTORY,
    .helpers = HELPER_DIRECTORY,
    .command = COMMAND_PATH,
    .config = SYSCONFDIR "/sheaf/sheaf.ini",
};
