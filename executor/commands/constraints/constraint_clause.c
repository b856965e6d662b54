#include "executor/commands/constraints/constraint_clause.h"

void constraints_append_clause(Arena *arena, List *clauses, const PgQuery__Constraint *node,
                               const char *column)
{
    ConstraintClause clause = {node, column};
    list_append(arena, clauses, arena_copy(arena, &clause, sizeof(clause)));
}

List constraints_column_names(Arena *arena, const ConstraintClause *clause,
                              PgQuery__Node *const *nodes, size_t count)
{
    List names = node_strings(arena, nodes, count);
    if (count == 0) {
        list_append(arena, &names, clause->column);
    }
    return names;
}
