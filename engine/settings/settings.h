/* sheaf's own settings. */
#ifndef ENGINE_SETTINGS_SETTINGS_H
#define ENGINE_SETTINGS_SETTINGS_H

#include "core/host/host.h"

enum { SECTION_RUN = SECTION_PLUGINS + 1, SECTION_DISPATCH, SECTION_PLACEMENT, SECTION_COUNT };
extern const struct section sections[SECTION_COUNT + 1];

#endif
