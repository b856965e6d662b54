/* settings.h: SET, RESET and SHOW. In PostgreSQL: GUC. */
#pragma once

#include "engine/base/backend.h"

typedef enum SettingScope {
    SCOPE_SERVER,     /* At start: --set. */
    SCOPE_DEFAULT,    /* At connection: PGOPTIONS. */
    SCOPE_CONNECTION, /* SET */
    SCOPE_TRANSACTION /* SET LOCAL */
} SettingScope;

/* Gives the engine and the connection that starts it the built-in defaults. */
void settings_start(Backend *backend);

/*
 * Sets one setting, or resets it if `value` is NULL. Raises for an unknown name or value, listing
 * the valid ones, and for a missing right. Warns of an unsafe strategy.
 */
void settings_change(Backend *backend, const char *name, const char *value, SettingScope scope);

/* The same for text of the form "name=value". */
void settings_apply(Backend *backend, const char *assignment, SettingScope scope);

void settings_reset_all(Backend *backend);
void settings_change_role(Backend *backend, Oid role, bool is_superuser, SettingScope scope);

/* Whether it is built in, or is an application's own and has been set. */
bool settings_exists(const Backend *backend, const char *name);

/* The text that SHOW gives. Raises for an unknown name. */
const char *settings_show(Backend *backend, Arena *arena, const char *name);

/* Keeps or undoes the changes that the transaction made. */
void settings_end_transaction(Backend *backend, bool is_commit);
