/* roles.h: roles and their members. In PostgreSQL: the role half of acl.c. */
#pragma once

#include "engine/base/settings.h"
#include "engine/catalog/system_tables.h"

/* INVALID_OID if optional, or 42704. "public" is no role. */
Oid role_find(Backend *backend, const char *name, bool is_optional);

/* NULL if there is no such role. */
const char *role_name(Backend *backend, Arena *arena, Oid role);

/* Makes a superuser of that name unless the role exists. For the user who starts the server. */
void role_ensure_superuser(Backend *backend, const char *name);

void role_create_superuser(Backend *backend, Oid oid, const char *name);

/* Makes it the connection's session role and current role. Raises 28000 if it cannot log in. */
void role_log_in(Backend *backend, const char *name);

/* SET ROLE; NULL goes back to the session role. Raises 22023 or 42501. */
void role_set_current(Backend *backend, const char *name, SettingScope scope);

/* Of the current role. Also brings settings.is_superuser up to date. Reads nothing when warm. */
bool role_is_superuser(Backend *backend);

/* Whether the current role is a superuser, is `role`, or inherits from it. Likewise cached. */
bool role_has_rights_of(Backend *backend, Oid role);

/* The same two of any role. Besides the current one, the last that was asked about is cached. */
bool role_is_named_superuser(Backend *backend, Oid role);
bool role_inherits_from(Backend *backend, Oid member, Oid role);

/* Whether `member` is `role` or belongs to it at any remove. Being a superuser does not count. */
bool role_is_member(Backend *backend, Oid member, Oid role);

/* For cache_receiver.c. */
void role_attach(Backend *backend);
void role_forget_known(Backend *backend);
