/* create_index.c: reads CREATE INDEX. In PostgreSQL: transformIndexStmt and DefineIndex. */
#include "executor/commands/constraints/index_ddl.h"
#include "executor/commands/handlers.h"

static List read_included_names(Backend *backend, const PgQuery__IndexStmt *statement)
{
    List names = {0};
    for (size_t i = 0; i < statement->n_index_including_params; i++) {
        const PgQuery__IndexElem *element = statement->index_including_params[i]->index_elem;
        if (element->expr != NULL) {
            error_raise(backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                        "expressions are not supported in included columns");
        }
        if (element->ordering != PG_QUERY__SORT_BY_DIR__SORTBY_DEFAULT ||
            element->nulls_ordering != PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_DEFAULT ||
            element->n_opclass > 0 || element->n_collation > 0) {
            error_raise(backend, SQLSTATE_INVALID_OBJECT_DEFINITION,
                        "including column does not support options");
        }
        list_append(backend->arena, &names, element->name);
    }
    return names;
}

/* Every tree ascends. DESC and NULLS FIRST could change a plan, but never an answer. */
static void read_order(Arena *arena, const PgQuery__IndexStmt *statement, IndexRow *index)
{
    int *descending = ARENA_NEW_ARRAY(arena, int, statement->n_index_params);
    int *nulls_first = ARENA_NEW_ARRAY(arena, int, statement->n_index_params);
    index->descending.numbers = descending;
    index->nulls_first.numbers = nulls_first;
    for (int i = 0; i < (int)statement->n_index_params; i++) {
        const PgQuery__IndexElem *element = statement->index_params[i]->index_elem;
        bool descends = element->ordering == PG_QUERY__SORT_BY_DIR__SORTBY_DESC;
        if (descends) {
            descending[index->descending.count++] = i;
        }
        if (element->nulls_ordering == PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_FIRST ||
            (descends && element->nulls_ordering != PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_LAST)) {
            nulls_first[index->nulls_first.count++] = i;
        }
    }
}

void command_create_index(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__IndexStmt *statement = parsed->tree->index_stmt;
    const ClassRow *table =
        target_lock(backend, statement->relation, (Target){TARGET_TABLE, .mode = LOCK_SHARE});
    if (statement->relation->inh) {
        /* The whole tree is locked, even the parts where there will be nothing to build. */
        partition_tree_members(backend, backend->arena, table->oid, LOCK_SHARE);
    }
    privileges_check_schema(backend, table->schema, PRIVILEGE_CREATE);
    relation_ddl_check_access_method(backend, statement->access_method, "btree");
    relation_ddl_check_tablespace(backend, statement->table_space,
                                  table->kind == RELATION_PARTITIONED_TABLE);

    List included = read_included_names(backend, statement);
    int count = (int)statement->n_index_params;
    IndexDraft definition = {
        .row = {.is_unique = statement->unique, .predicate = value_null()},
        .name = node_optional_string(statement->idxname),
        .recurses = statement->relation->inh,
    };
    IndexRow *index = &definition.row;
    index->included = index_ddl_find_columns(backend, table, &included, "", count);
    if (statement->where_clause != NULL) {
        const Expression *predicate = key_expressions_analyze(
            backend, table, ROW_EXPRESSION_INDEX_PREDICATE, statement->where_clause);
        index->predicate = expression_serialize(backend, backend->arena, predicate);
    }
    definition.fill_factor =
        index_ddl_read_fill_factor(backend, statement->options, statement->n_options);
    read_order(backend->arena, statement, index);
    index->expressions = key_expressions_read(backend, table, ROW_EXPRESSION_INDEX_KEY,
                                              statement->index_params, count, &index->columns);
    if (!statement->if_not_exists ||
        naming_is_free(backend, table->schema, definition.name, true)) {
        index_ddl_create(backend, table, &definition);
    }
}
