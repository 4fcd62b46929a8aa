/* Where sheaf's other parts are. */
#ifndef ENGINE_SETTINGS_INSTALLATION_H
#define ENGINE_SETTINGS_INSTALLATION_H

extern const struct installation {
    const char *plugins;
    const char *helpers; /* the directory of programs that only sheaf starts */
    const char *command; /* sheaf itself, which workers run */
    const char *config;  /* the system's file of settings */
} installation;

#endif
