/* catalog_views.c: pg_tables and pg_indexes, with the columns that have a meaning here. */
#include "engine/catalog/catalog.h"
#include "engine/catalog/names.h"
#include "engine/catalog/roles.h"
#include "executor/functions/function_groups.h"

static Value schema_of(const FunctionCall *call, const ClassRow *relation)
{
    return string_or_null(schema_name(call->backend, call->arena, relation->schema));
}

static const ClassRow *find_class(const FunctionCall *call, Oid relation)
{
    return catalog_find(call->backend, call->arena, key_oid(CLASS_BY_OID, relation));
}

static const NamedType TABLE_COLUMNS[] = {
    {OUTPUT_COLUMN("schemaname", TYPE_TEXT)},
    {OUTPUT_COLUMN("tablename", TYPE_TEXT)},
    {OUTPUT_COLUMN("tableowner", TYPE_TEXT)},
};

static void *list_tables(const FunctionCall *call)
{
    RowSet *set = row_set_create(call);
    List relations = catalog_list(call->backend, call->arena, (CatalogKey){.index = CLASS_BY_OID});
    list_for_each (const ClassRow, table, &relations) {
        if (table->kind == RELATION_TABLE || table->kind == RELATION_PARTITIONED_TABLE) {
            Value row[] = {
                schema_of(call, table),
                value_from_string(table->name),
                string_or_null(role_name(call->backend, call->arena, table->owner)),
            };
            row_set_add(set, row);
        }
    }
    return set;
}

static const NamedType INDEX_COLUMNS[] = {
    {OUTPUT_COLUMN("schemaname", TYPE_TEXT)},
    {OUTPUT_COLUMN("tablename", TYPE_TEXT)},
    {OUTPUT_COLUMN("indexname", TYPE_TEXT)},
    {OUTPUT_COLUMN("indexdef", TYPE_TEXT)},
};

static void *list_indexes(const FunctionCall *call)
{
    RowSet *set = row_set_create(call);
    List indexes = catalog_list(call->backend, call->arena, (CatalogKey){.index = INDEX_BY_OID});
    list_for_each (const IndexRow, index, &indexes) {
        const ClassRow *table = find_class(call, index->table);
        const ClassRow *relation = find_class(call, index->oid);
        if (table != NULL && relation != NULL) {
            Value row[] = {
                schema_of(call, table),
                value_from_string(table->name),
                value_from_string(relation->name),
                definition_of_index(call, index->oid),
            };
            row_set_add(set, row);
        }
    }
    return set;
}

static const TableFunctionMethods TABLES = {ROW_SET_METHODS(list_tables, TABLE_COLUMNS),
                                            .is_view = true};
static const TableFunctionMethods INDEXES = {ROW_SET_METHODS(list_indexes, INDEX_COLUMNS),
                                             .is_view = true};

static const Function VIEWS[] = {
    {"pg_tables", TYPE_VOID, {0}, ROWS_OF(TABLES)},
    {"pg_indexes", TYPE_VOID, {0}, ROWS_OF(INDEXES)},
};

void catalog_views_register(Engine *engine)
{
    function_register(engine, VIEWS, ARRAY_LENGTH(VIEWS));
}
