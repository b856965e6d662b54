/*
 * enum_types.c: finds enum types, and caches their labels. ADD VALUE locks no table, so a row may
 * show a label before its invalidation has been read. A miss therefore reads the labels again.
 */
#include "engine/catalog/enum_types.h"

#include "engine/catalog/caches.h"
#include "engine/catalog/names.h"
#include "engine/types/quote.h"

void enum_types_forget_all(Backend *backend)
{
    backend->catalog->enum_labels = (NumberMap){0};
    arena_reset(backend->catalog->enum_arena);
}

static const List *labels_of(Backend *backend, TypeId type)
{
    BackendCatalog *catalog = backend->catalog;
    List *labels = number_map_get(&catalog->enum_labels, type);
    if (labels == NULL) {
        labels = ARENA_NEW(catalog->enum_arena, List);
        *labels = catalog_list(backend, catalog->enum_arena, key_oid(ENUM_LABEL_BY_POSITION, type));
        number_map_add(catalog->enum_arena, &catalog->enum_labels, type, labels);
    }
    return labels;
}

/* By its name, or if that is NULL by its position. */
static const EnumLabelRow *find_label(Backend *backend, TypeId type, const char *name,
                                      int64_t position)
{
    for (int attempt = 0; attempt < 2; attempt++) {
        const List *labels = labels_of(backend, type);
        list_for_each (const EnumLabelRow, label, labels) {
            if (name != NULL ? strcmp(label->name, name) == 0 : label->position == position) {
                return label;
            }
        }
        enum_types_forget_all(backend);
    }
    return NULL;
}

static Value position_of(Backend *backend, TypeId type, const char *name)
{
    const EnumLabelRow *label = find_label(backend, type, name, 0);
    return label == NULL ? value_null() : value_from_integer(label->position);
}

static const char *name_at(Backend *backend, TypeId type, int64_t position)
{
    const EnumLabelRow *label = find_label(backend, type, NULL, position);
    if (label == NULL) {
        error_raise(backend, SQLSTATE_UNDEFINED_OBJECT, "enum with OID %u has been dropped", type);
    }
    return label->name;
}

const EnumLabels enum_types_labels = {position_of, name_at, enum_types_format};

EnumTypeRow *enum_types_find(Backend *backend, const char *schema, const char *name)
{
    OidList schemas = {0};
    if (schema != NULL) {
        oid_list_append(backend->arena, &schemas, schema_find(backend, schema, false));
    } else {
        schemas = *schema_search_order(backend);
    }
    EnumTypeRow *type = NULL;
    for (int i = 0; type == NULL && i < schemas.count; i++) {
        CatalogKey key = key_oid_name(ENUM_TYPE_BY_SCHEMA, schemas.items[i], name);
        type = catalog_find(backend, backend->arena, key);
    }
    return type;
}

const char *enum_types_format(Backend *backend, Arena *arena, Oid type)
{
    const EnumTypeRow *row = catalog_find(backend, arena, key_oid(ENUM_TYPE_BY_OID, type));
    if (row == NULL) {
        return NULL;
    }
    const EnumTypeRow *visible = enum_types_find(backend, NULL, row->name);
    const char *schema = schema_name(backend, arena, row->schema);
    if (schema == NULL || (visible != NULL && visible->oid == type)) {
        return quote_name(arena, row->name);
    }
    return arena_format(arena, "%s.%s", quote_name(arena, schema), quote_name(arena, row->name));
}
