/* analyze.c: one statement, with its parameters. In PostgreSQL: parse_analyze_varparams. */
#include "planner/analyze/analyze.h"

#include "planner/analyze/clauses.h"

bool analyze_is_plannable(const PgQuery__Node *tree)
{
    return NODE_IS(tree, SELECT_STMT) || NODE_IS(tree, INSERT_STMT) || NODE_IS(tree, UPDATE_STMT) ||
           NODE_IS(tree, DELETE_STMT) || NODE_IS(tree, MERGE_STMT);
}

static void declare_parameters(Analyzer *analyzer, const DeclaredParameters *declared)
{
    TypeId *types = ARENA_NEW_ARRAY(analyzer->arena, TypeId, declared->count);
    for (int i = 0; i < declared->count; i++) {
        types[i] = declared->types[i] == TYPE_INVALID ? TYPE_UNKNOWN : declared->types[i];
    }
    analyzer->builder.parameter_types = types;
    analyzer->statement->parameter_count = declared->count;
    analyzer->parameter_capacity = declared->count;
    analyzer->parameter_names = declared->names;
    analyzer->allows_more_parameters = declared->allows_more;
}

static void finish_parameters(Analyzer *analyzer)
{
    Statement *statement = analyzer->statement;
    statement->parameter_types = analyzer->builder.parameter_types;
    for (int i = 0; i < statement->parameter_count; i++) {
        if (statement->parameter_types[i] == TYPE_UNKNOWN) {
            error_raise(analyzer->backend, SQLSTATE_INDETERMINATE_DATATYPE,
                        "could not determine data type of parameter $%d", i + 1);
        }
    }
}

static void analyze_select(Analyzer *analyzer, const PgQuery__SelectStmt *select)
{
    const Query *query = analyze_query(analyzer, NULL, select)->query;
    Statement *statement = analyzer->statement;
    statement->kind = STATEMENT_SELECT;
    statement->query = query;
    statement->returns_rows = true;
    statement->result_columns = analyzer_source(analyzer, query->output_slot)->columns;
    statement->result_column_count = query->visible_output_count;
}

const Statement *analyze_statement(Backend *backend, Arena *arena, const PgQuery__Node *tree,
                                   const DeclaredParameters *parameters)
{
    assert(analyze_is_plannable(tree));
    Analyzer *analyzer = analyzer_create(backend, arena);
    declare_parameters(analyzer, parameters);
    if (NODE_IS(tree, SELECT_STMT)) {
        analyze_select(analyzer, tree->select_stmt);
    } else {
        analyze_write(analyzer, NULL, analyzer->statement, tree);
    }
    analyze_settle_with_queries(analyzer);
    finish_parameters(analyzer);
    return analyzer->statement;
}
