/*
 * facts.c: deduces what each partitioned table's rows must satisfy to matter to a query, wherever
 * in it the conditions stand. Facts only prune, so the plan keeps its written shape. PostgreSQL
 * gets them from pulling up subqueries, from equivalence classes and from orclauses.c.
 */
#include "engine/expression/tree.h"
#include "planner/plan/planner.h"

enum {
    FEW_CONDITIONS = 32
};

/*
 * A set of inner-joined tables. A row that fails a condition deduced for the set cannot reach the
 * result, so the condition is safe to prune on.
 */
typedef struct InnerJoinSet {
    Planner *planner;
    List facts;           /* Expression, without subqueries or volatile calls. */
    List tables;          /* Source: the partitioned ones. */
    Bitset defined_slots; /* Those whose columns stand for planner->definitions. */
    List optional_joins;  /* FromItem: left joins, whose right sides are sets of their own. */
    List absent_queries;  /* Query: the same for NOT EXISTS. */
} InnerJoinSet;

static void add_query(InnerJoinSet *set, const Query *query);

static bool is_steady(const Expression *expression)
{
    return !expression_contains(expression, EXPRESSION_SUBQUERY) &&
           expression_volatility(expression) != VOLATILITY_VOLATILE;
}

static void define_slot(InnerJoinSet *set, int slot, const Expression *const *columns)
{
    set->planner->facts[slot].definitions = columns;
    bitset_add(set->planner->arena, &set->defined_slots, slot);
}

static void add_subquery(InnerJoinSet *set, const Query *query)
{
    if (planner_is_transparent(query)) {
        bitset_add(set->planner->arena, &set->planner->deduced_queries, query->output_slot);
        define_slot(set, query->output_slot, (const Expression *const *)query->outputs.items);
        add_query(set, query);
    }
}

static const Query *subquery_of_kind(const InnerJoinSet *set, const Expression *node,
                                     SubqueryKind kind)
{
    if (node->kind != EXPRESSION_SUBQUERY || node->subquery.kind != kind) {
        return NULL;
    }
    return set->planner->statement->subqueries.items[node->subquery.number];
}

/* Takes a simplified condition. */
static void add_fact(InnerJoinSet *set, const Expression *condition)
{
    Arena *arena = set->planner->arena;
    const Query *present = subquery_of_kind(set, condition, SUBQUERY_EXISTS);
    const Query *matched = subquery_of_kind(set, condition, SUBQUERY_ANY);
    const Query *absent = condition->kind == EXPRESSION_NOT
                              ? subquery_of_kind(set, condition->arguments[0], SUBQUERY_EXISTS)
                              : NULL;
    if (condition->kind == EXPRESSION_AND) {
        for (int i = 0; i < condition->argument_count; i++) {
            add_fact(set, condition->arguments[i]);
        }
    } else if (present != NULL) {
        add_subquery(set, present);
    } else if (matched != NULL) {
        add_subquery(set, matched);
        add_fact(set, condition->arguments[0]);
    } else if (absent != NULL) {
        list_append(arena, &set->absent_queries, absent);
    } else if (is_steady(condition)) {
        list_append(arena, &set->facts, condition);
    }
}

static const Expression *simplify(const InnerJoinSet *set, const Expression *expression)
{
    const Planner *planner = set->planner;
    return expression_simplify(planner->backend, planner->arena, expression, planner->parameters);
}

static void add_condition(InnerJoinSet *set, const Expression *condition)
{
    if (condition != NULL) {
        add_fact(set, simplify(set, condition));
    }
}

static void add_source(InnerJoinSet *set, const Source *source)
{
    if (planner_is_partitioned(source)) {
        list_append(set->planner->arena, &set->tables, source);
    } else if (source->kind == SOURCE_SUBQUERY) {
        add_subquery(set, source->query);
    } else if (source->kind == SOURCE_VALUES && source->rows.count == 1) {
        define_slot(set, source->slot, source->rows.items[0]);
    }
}

static void add_item(InnerJoinSet *set, const FromItem *item)
{
    backend_check_stack(set->planner->backend);
    if (item->source != NULL) {
        add_source(set, item->source);
        return;
    }
    Bitset right_slots = {0};
    planner_add_slots(set->planner, item->right, &right_slots);
    if (item->join == JOIN_INNER || planner_rejects_null_rows(&set->facts, &right_slots)) {
        add_condition(set, item->condition);
        add_item(set, item->right);
    } else {
        list_append(set->planner->arena, &set->optional_joins, item);
    }
    add_item(set, item->left);
}

static void add_query(InnerJoinSet *set, const Query *query)
{
    backend_check_stack(set->planner->backend);
    add_condition(set, query->where);
    if (query->from != NULL) {
        add_item(set, query->from);
    }
}

/* Only a column or a fixed value is put in. Anything else could double a tree at each level. */
static const Expression *resolve_column(const Expression *node, void *context)
{
    const InnerJoinSet *set = context;
    const Expression *resolved = NULL;
    while (node->kind == EXPRESSION_COLUMN &&
           bitset_contains(&set->defined_slots, node->column.slot)) {
        node = set->planner->facts[node->column.slot].definitions[node->column.number];
        if (node->kind == EXPRESSION_COLUMN ||
            (is_steady(node) && !expression_contains(node, EXPRESSION_COLUMN))) {
            resolved = node;
        }
    }
    return resolved;
}

static void resolve_facts(InnerJoinSet *set)
{
    List written = set->facts;
    set->facts = (List){0};
    list_for_each (const Expression, fact, &written) {
        add_condition(set, expression_replace(set->planner->arena, fact, resolve_column, set));
    }
}

static void add_equalities(InnerJoinSet *set)
{
    Planner *planner = set->planner;
    Bitset slots = {0};
    list_for_each (const Expression, fact, &set->facts) {
        Bitset reads = planner_slots_read(planner, fact);
        bitset_add_all(planner->arena, &slots, &reads);
    }
    List derived = planner_derive_equalities(planner, &set->facts, &set->facts, &slots);
    list_append_all(planner->arena, &set->facts, &derived);
}

static bool reads_other_slot(const Expression *node, void *slot)
{
    return node->kind == EXPRESSION_COLUMN && node->column.slot != *(const int *)slot;
}

/* What the fact says about one slot alone, or NULL. An OR says something if each arm does. */
static const Expression *project(Arena *arena, const Expression *fact, int slot)
{
    if (!expression_visit(fact, reads_other_slot, &slot)) {
        return fact;
    }
    if (fact->kind != EXPRESSION_AND && fact->kind != EXPRESSION_OR) {
        return NULL;
    }
    List parts = {0};
    for (int i = 0; i < fact->argument_count; i++) {
        const Expression *part = project(arena, fact->arguments[i], slot);
        if (part != NULL) {
            list_append(arena, &parts, part);
        } else if (fact->kind == EXPRESSION_OR) {
            return NULL;
        }
    }
    return parts.count == 0 ? NULL : expression_of_list(arena, fact->kind, fact->type, &parts);
}

static void hand_to_tables(const InnerJoinSet *set)
{
    Planner *planner = set->planner;
    list_for_each (const Source, table, &set->tables) {
        backend_check_interrupts(planner->backend);
        list_for_each (const Expression, fact, &set->facts) {
            const Expression *own = project(planner->arena, fact, table->slot);
            if (own != NULL) {
                list_append(planner->arena, &planner->facts[table->slot].conditions, own);
            }
        }
    }
}

/* Whether it is `column = value`, which no row of NULLs satisfies, or else a constant. */
static bool is_inherited(const Expression *fact)
{
    if (!planner_is_equality(fact)) {
        return fact->kind == EXPRESSION_CONSTANT;
    }
    int side = fact->arguments[0]->kind == EXPRESSION_COLUMN ? 0 : 1;
    return fact->arguments[side]->kind == EXPRESSION_COLUMN &&
           !expression_contains(fact->arguments[1 - side], EXPRESSION_COLUMN);
}

static InnerJoinSet start_dependent_set(const InnerJoinSet *outer)
{
    Arena *arena = outer->planner->arena;
    InnerJoinSet set = {.planner = outer->planner};
    bitset_add_all(arena, &set.defined_slots, &outer->defined_slots);
    return set;
}

/* `inherited` are facts that hold for every outer row for which the set's rows matter. */
static void finish_set(InnerJoinSet *set, const List *inherited)
{
    Arena *arena = set->planner->arena;
    backend_check_stack(set->planner->backend);
    resolve_facts(set);
    list_append_all(arena, &set->facts, inherited);
    add_equalities(set);
    hand_to_tables(set);

    List handed_down = {0};
    list_for_each (const Expression, fact, &set->facts) {
        if (is_inherited(fact)) {
            list_append(arena, &handed_down, fact);
        }
    }
    list_for_each (const FromItem, join, &set->optional_joins) {
        InnerJoinSet right = start_dependent_set(set);
        add_condition(&right, join->condition);
        add_item(&right, join->right);
        finish_set(&right, &handed_down);
    }
    list_for_each (const Query, query, &set->absent_queries) {
        InnerJoinSet absent = start_dependent_set(set);
        add_subquery(&absent, query);
        finish_set(&absent, &handed_down);
    }
}

static bool joins_a_partitioned_table(const Statement *statement, const Query *query)
{
    const Source *only = query->from != NULL ? query->from->source : NULL;
    if (only != NULL && only->kind == SOURCE_TABLE && statement->subqueries.count == 0) {
        return false;
    }
    list_for_each (const Source, source, &statement->sources) {
        if (planner_is_partitioned(source)) {
            return true;
        }
    }
    return false;
}

void planner_deduce_facts(Planner *planner, const Query *query)
{
    if (query->from == NULL || !joins_a_partitioned_table(planner->statement, query)) {
        return;
    }
    if (planner->facts == NULL) {
        planner->facts =
            ARENA_NEW_ARRAY(planner->arena, SlotFacts, planner->statement->sources.count);
    }
    InnerJoinSet set = {.planner = planner};
    add_query(&set, query);
    finish_set(&set, &(List){0});
}

/* A repeat would turn one routed key into a general search. Among many it makes no difference. */
static bool is_among_few(const List *conditions, const Expression *wanted)
{
    if (conditions->count > FEW_CONDITIONS) {
        return false;
    }
    list_for_each (const Expression, condition, conditions) {
        if (expression_equal(condition, wanted)) {
            return true;
        }
    }
    return false;
}

const List *planner_add_facts(Planner *planner, int slot, const List *conditions)
{
    if (planner->facts == NULL) {
        return conditions;
    }
    List *all = ARENA_NEW(planner->arena, List);
    list_append_all(planner->arena, all, conditions);
    list_for_each (const Expression, fact, &planner->facts[slot].conditions) {
        if (!is_among_few(conditions, fact)) {
            list_append(planner->arena, all, fact);
        }
    }
    return all;
}
