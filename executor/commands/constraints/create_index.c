/* create_index.c: reads CREATE INDEX. In PostgreSQL: transformIndexStmt and DefineIndex. */
#include "engine/catalog/partition_tree.h"
#include "engine/catalog/privileges.h"
#include "engine/expression/tree.h"
#include "executor/commands/common/key_expressions.h"
#include "executor/commands/common/naming.h"
#include "executor/commands/common/relation_ddl.h"
#include "executor/commands/common/target.h"
#include "executor/commands/constraints/index_ddl.h"
#include "executor/commands/statements.h"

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

static Value read_predicate(Backend *backend, const ClassRow *table, const PgQuery__Node *tree)
{
    if (tree == NULL) {
        return value_null();
    }
    return expression_serialize(
        backend, backend->arena,
        key_expressions_analyze(backend, table, ROW_EXPRESSION_INDEX_PREDICATE, tree));
}

/* Every tree ascends. DESC and NULLS FIRST could change a plan, but never an answer. */
static void read_order(Arena *arena, const PgQuery__IndexStmt *statement, IndexDefinition *index)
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

void command_create_index(Backend *backend, const PgQuery__IndexStmt *statement)
{
    const ClassRow *table = target_lock_table(backend, statement->relation, LOCK_SHARE);
    if (statement->relation->inh) {
        /* The whole tree is locked, even the parts where there will be nothing to build. */
        partition_tree_members(backend, backend->arena, table->oid, LOCK_SHARE);
    }
    privileges_check_schema(backend, table->schema, PRIVILEGE_CREATE);
    relations_check_access_method(backend, statement->access_method, "btree");
    relations_check_tablespace(backend, statement->table_space,
                               table->kind == RELATION_PARTITIONED_TABLE);

    List included = read_included_names(backend, statement);
    IndexDefinition definition = {
        .name = node_optional_string(statement->idxname),
        .included =
            indexes_find_included(backend, table, &included, (int)statement->n_index_params),
        .predicate = read_predicate(backend, table, statement->where_clause),
        .role = statement->unique ? INDEX_ROLE_UNIQUE : INDEX_ROLE_PLAIN,
        .fill_factor = indexes_read_fill_factor(backend, statement->options, statement->n_options),
        .recurses = statement->relation->inh,
    };

    read_order(backend->arena, statement, &definition);
    KeyDraft key = {backend, table, .use = ROW_EXPRESSION_INDEX_KEY};
    for (size_t i = 0; i < statement->n_index_params; i++) {
        const PgQuery__IndexElem *element = statement->index_params[i]->index_elem;
        TypeId type = key_draft_add(&key, element->name, element->expr);
        key_expressions_check_order(backend, type, element->collation, element->n_collation,
                                    element->opclass, element->n_opclass);
    }
    definition.columns = key_draft_columns(&key);
    definition.expressions = key_draft_expressions(&key);
    if (!statement->if_not_exists ||
        naming_is_free(backend, table->schema, definition.name, true)) {
        indexes_create(backend, table, &definition);
    }
}
