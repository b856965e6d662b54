/* create_table_as.c: CREATE TABLE AS. In PostgreSQL: createas.c. */
#include "engine/transaction/transaction.h"
#include "executor/commands/common/naming.h"
#include "executor/commands/common/rows.h"
#include "executor/commands/common/target.h"
#include "executor/commands/statements.h"
#include "executor/commands/tables/columns.h"
#include "executor/run/run.h"
#include "executor/write/row_writer.h"

#include <inttypes.h>

static void add_columns(Backend *backend, Oid table, const PgQuery__IntoClause *into,
                        const StatementDescription *query)
{
    if (into->n_col_names > (size_t)query->result_column_count) {
        error_raise(backend, SQLSTATE_SYNTAX_ERROR, "too many column names were specified");
    }
    List columns = {0};
    for (int i = 0; i < query->result_column_count; i++) {
        const NamedType *output = &query->result_columns[i];
        const char *name =
            (size_t)i < into->n_col_names ? node_string(into->col_names[i]) : output->name;
        columns_append(backend, table, &columns, name, output->type);
    }
}

static uint64_t fill(Backend *backend, Arena *arena, Oid table, CachedStatement *query)
{
    WriteContext *context = write_context_begin(backend, arena, arena_create_nested(arena));
    const Relation *relation = relation_open(backend, arena, table, LOCK_NONE);
    RowWriter *writer = row_writer_create(context, relation, "CREATE TABLE AS");
    Execution *execution = run_start(backend, arena, query, NULL);
    uint64_t count = 0;
    for (const Value *row; (row = run_next_row(execution)) != NULL; count++) {
        arena_reset(context->row_arena);
        row_writer_insert(writer, row);
    }
    write_context_finish(context);
    transaction_next_command(backend);
    return count;
}

/* Until it is full the table has another name, so that it cannot hide one that the query reads. */
static Oid create_under_other_name(Backend *backend, const PgQuery__IntoClause *into)
{
    PgQuery__RangeVar name = *into->rel;
    name.relname = arena_format(backend->arena, "pg_being_filled_%d", backend->process_id);
    PgQuery__CreateStmt definition = PG_QUERY__CREATE_STMT__INIT;
    definition.relation = &name;
    definition.access_method = into->access_method;
    definition.options = into->options;
    definition.n_options = into->n_options;
    definition.oncommit = into->on_commit;
    definition.tablespacename = into->table_space_name;
    return command_create_table(backend, &definition)->oid;
}

const char *command_create_table_as(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__CreateTableAsStmt *statement = parsed->tree->create_table_as_stmt;
    const PgQuery__IntoClause *into = statement->into;
    if (!NODE_IS(statement->query, SELECT_STMT)) {
        error_unsupported(backend, "CREATE TABLE AS EXECUTE");
    }
    Arena *arena = arena_create_child(backend->arena);
    CachedStatement *query =
        plan_cache_create(backend, arena, parsed, statement->query, &(DeclaredParameters){0});

    const char *tag = "CREATE TABLE AS";
    RelationName name = target_name(backend, into->rel);
    Persistence persistence = (Persistence)into->rel->relpersistence[0];
    Oid schema = schema_for_creation(backend, &name, &persistence);
    if (naming_is_free(backend, schema, name.name, statement->if_not_exists)) {
        Oid oid = create_under_other_name(backend, into);
        add_columns(backend, oid, into, plan_cache_describe(query));
        if (!into->skip_data) {
            tag = arena_format(backend->arena, "SELECT %" PRIu64, fill(backend, arena, oid, query));
        }
        ClassRow *table = rows_class(backend, oid);
        table->name = name.name;
        catalog_update(backend, PG_CLASS, table);
    }
    arena_destroy(arena);
    return tag;
}
