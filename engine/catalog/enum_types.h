/* enum_types.h: the names and labels of enum types. In PostgreSQL: pg_enum.c and typcache.c. */
#pragma once

#include "engine/catalog/system_tables.h"

/* For engine->enum_labels. */
extern const EnumLabels enum_types_labels;

/* Looks along the search path if `schema` is NULL. The row is in backend->arena, or NULL. */
EnumTypeRow *enum_types_find(Backend *backend, const char *schema, const char *name);

/* Quoted as needed, with its schema if it is not visible. NULL if there is no such enum. */
const char *enum_types_format(Backend *backend, Arena *arena, Oid type);

/* For cache_receiver.c. */
void enum_types_forget_all(Backend *backend);
