/* on_conflict.c: ON CONFLICT and its arbiters. In PostgreSQL: infer_arbiter_indexes. */
#include "engine/expression/tree.h"
#include "planner/analyze/clauses.h"
#include "planner/analyze/write_target.h"

static bool has_other_constraint(const Relation *table, const char *name)
{
    list_for_each (const CheckConstraint, check, &table->checks) {
        if (strcmp(check->name, name) == 0) {
            return true;
        }
    }
    list_for_each (const ForeignKey, key, &table->foreign_keys) {
        if (strcmp(key->name, name) == 0) {
            return true;
        }
    }
    return false;
}

static OidList arbiter_by_constraint(Scope *scope, Source *target, const char *name)
{
    const Relation *table = target->table;
    for (int i = 0; i < table->index_count; i++) {
        const Index *index = &table->indexes[i];
        if (index->constraint == INVALID_OID || strcmp(index->name, name) != 0) {
            continue;
        }
        target->required.privileges |= PRIVILEGE_SELECT;
        const KeyLayout *key = index->tree.key;
        for (int part = 0; part < key->column_count; part++) {
            bitset_add(scope->arena, &target->required.selected_columns, key->columns[part].column);
        }
        OidList arbiters = {0};
        if (index->is_valid) {
            oid_list_append(scope->arena, &arbiters, index->oid);
        }
        return arbiters;
    }
    if (has_other_constraint(table, name)) {
        scope_raise(scope, -1, SQLSTATE_WRONG_OBJECT_TYPE,
                    "constraint in ON CONFLICT clause has no associated index");
    }
    scope_raise(scope, -1, SQLSTATE_UNDEFINED_OBJECT,
                "constraint \"%s\" for table \"%s\" does not exist", name, table->name);
}

/* In the form of an index's own expressions, which read slot 0. */
static const Expression *as_in_index(const Scope *scope, const Expression *expression)
{
    expression = expression_relocate(scope->scratch, expression, 0, NULL);
    return expression_simplify(scope->backend, scope->scratch, expression, NULL);
}

static const Expression *analyze_element(Scope *scope, const PgQuery__IndexElem *element,
                                         int location)
{
    if (element->ordering != PG_QUERY__SORT_BY_DIR__SORTBY_DEFAULT) {
        scope_raise(scope, location, SQLSTATE_INVALID_COLUMN_REFERENCE,
                    "ASC/DESC is not allowed in ON CONFLICT clause");
    }
    if (element->nulls_ordering != PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_DEFAULT) {
        scope_raise(scope, location, SQLSTATE_INVALID_COLUMN_REFERENCE,
                    "NULLS FIRST/LAST is not allowed in ON CONFLICT clause");
    }
    if (element->n_collation > 0 || element->n_opclass > 0) {
        scope_unsupported(scope, location, "a collation or an operator class in ON CONFLICT");
    }
    if (element->expr != NULL) {
        Clause clause = {.name = "index expressions", .refuses_subqueries = "index expression"};
        return analyze_in_clause(scope, clause, element->expr);
    }
    const ScopeColumn *column = scope_own_column(scope, element->name, location);
    if (column == NULL || column->number < 0) {
        scope_raise(scope, location, SQLSTATE_UNDEFINED_COLUMN, "column \"%s\" does not exist",
                    element->name);
    }
    return scope_read_column(scope, column, location);
}

static bool is_key_part(const KeyColumn *part, const Expression *element)
{
    if (part->expression != NULL) {
        return expression_equal(part->expression, element);
    }
    return element->kind == EXPRESSION_COLUMN && element->column.number == part->column;
}

/* Whether the key has exactly these columns and expressions, in any order. */
static bool consists_of(const KeyLayout *key, const List *elements)
{
    uint64_t parts_met = 0;
    list_for_each (const Expression, element, elements) {
        uint64_t parts = 0;
        for (int i = 0; i < key->column_count; i++) {
            parts |= (uint64_t)is_key_part(&key->columns[i], element) << i;
        }
        if (parts == 0) {
            return false;
        }
        parts_met |= parts;
    }
    return __builtin_popcountll(parts_met) == key->column_count;
}

/* The valid unique indexes with that key. A partial one's predicate must follow from WHERE. */
static OidList arbiters_by_columns(Scope *scope, const Relation *table,
                                   const PgQuery__InferClause *infer)
{
    List elements = {0};
    for (size_t i = 0; i < infer->n_index_elems; i++) {
        const Expression *element =
            analyze_element(scope, infer->index_elems[i]->index_elem, infer->location);
        list_append(scope->scratch, &elements, as_in_index(scope, element));
    }
    Clause clause = {.name = "index predicates", .refuses_subqueries = "index predicate"};
    const Expression *where = analyze_condition(scope, clause, "WHERE", infer->where_clause);
    List conditions = {0};
    if (where != NULL) {
        list_append(scope->scratch, &conditions, as_in_index(scope, where));
    }

    OidList arbiters = {0};
    for (int i = 0; i < table->index_count; i++) {
        const Index *index = &table->indexes[i];
        const KeyLayout *key = index->tree.key;
        if (index->is_valid && key->is_unique && consists_of(key, &elements) &&
            (key->predicate == NULL ||
             expression_is_implied(scope->backend, &conditions, key->predicate))) {
            oid_list_append(scope->arena, &arbiters, index->oid);
        }
    }
    return arbiters;
}

static void analyze_do_update(Scope *scope, const PgQuery__OnConflictClause *clause,
                              OnConflict *result)
{
    /* The table may have that name too. Only a reference to it is then ambiguous. */
    scope->first_rival = scope->items.count;
    const Source *excluded = write_target_add_version(scope, "excluded")->source;
    write_target_require(scope, PRIVILEGE_UPDATE);
    result->updates = true;
    result->excluded_slot = excluded->slot;
    result->assignments = analyze_assignments(scope, clause->target_list, clause->n_target_list);
    result->where =
        analyze_condition(scope, (Clause){.name = "WHERE"}, "WHERE", clause->where_clause);

    /* RETURNING cannot see it. */
    scope->items.count--;
}

const OnConflict *analyze_on_conflict(Scope *scope, const PgQuery__OnConflictClause *clause)
{
    const WriteTarget *target = scope->target;
    OnConflict *result = ARENA_NEW(scope->arena, OnConflict);
    result->excluded_slot = NO_SLOT;

    const PgQuery__InferClause *infer = clause->infer;
    if (infer != NULL) {
        result->arbiters =
            infer->n_index_elems > 0
                ? arbiters_by_columns(scope, target->table->table, infer)
                : arbiter_by_constraint(scope, target->item->relation, infer->conname);
        result->lacks_arbiter = result->arbiters.count == 0;
    }
    if (clause->action == PG_QUERY__ON_CONFLICT_ACTION__ONCONFLICT_UPDATE) {
        if (infer == NULL) {
            scope_raise_with_hint(
                scope, clause->location, SQLSTATE_SYNTAX_ERROR,
                "For example, ON CONFLICT (column_name).",
                "ON CONFLICT DO UPDATE requires inference specification or constraint name");
        }
        analyze_do_update(scope, clause, result);
    }
    return result;
}
