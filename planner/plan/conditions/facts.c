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

/* Tables that are joined as if by inner joins: a row that fails a fact adds nothing to them. */
typedef struct Block {
    Planner *planner;
    List facts;           /* Expression, without subqueries or volatile calls. */
    List tables;          /* Source: the partitioned ones. */
    Bitset defined_slots; /* Those whose columns stand for planner->definitions. */
    List optional_joins;  /* FromItem: left joins, whose right sides are blocks of their own. */
    List absent_queries;  /* Query: the same for NOT EXISTS. */
} Block;

static void add_query(Block *block, const Query *query);

static bool is_steady(const Expression *expression)
{
    return !expression_contains(expression, EXPRESSION_SUBQUERY) &&
           expression_volatility(expression) != VOLATILITY_VOLATILE;
}

static void define_slot(Block *block, int slot, const Expression *const *columns)
{
    block->planner->facts[slot].definitions = columns;
    bitset_add(block->planner->arena, &block->defined_slots, slot);
}

static void add_subquery(Block *block, const Query *query)
{
    if (planner_is_transparent(query)) {
        bitset_add(block->planner->arena, &block->planner->deduced_queries, query->output_slot);
        define_slot(block, query->output_slot, (const Expression *const *)query->outputs.items);
        add_query(block, query);
    }
}

static const Query *subquery_of_kind(const Block *block, const Expression *node, SubqueryKind kind)
{
    if (node->kind != EXPRESSION_SUBQUERY || node->subquery.kind != kind) {
        return NULL;
    }
    return block->planner->statement->subqueries.items[node->subquery.number];
}

/* Takes a simplified condition. */
static void add_fact(Block *block, const Expression *condition)
{
    Arena *arena = block->planner->arena;
    const Query *present = subquery_of_kind(block, condition, SUBQUERY_EXISTS);
    const Query *matched = subquery_of_kind(block, condition, SUBQUERY_ANY);
    const Query *absent = condition->kind == EXPRESSION_NOT
                              ? subquery_of_kind(block, condition->arguments[0], SUBQUERY_EXISTS)
                              : NULL;
    if (condition->kind == EXPRESSION_AND) {
        for (int i = 0; i < condition->argument_count; i++) {
            add_fact(block, condition->arguments[i]);
        }
    } else if (present != NULL) {
        add_subquery(block, present);
    } else if (matched != NULL) {
        add_subquery(block, matched);
        add_fact(block, condition->arguments[0]);
    } else if (absent != NULL) {
        list_append(arena, &block->absent_queries, absent);
    } else if (is_steady(condition)) {
        list_append(arena, &block->facts, condition);
    }
}

static const Expression *simplify(const Block *block, const Expression *expression)
{
    const Planner *planner = block->planner;
    return expression_simplify(planner->backend, planner->arena, expression, planner->parameters);
}

static void add_condition(Block *block, const Expression *condition)
{
    if (condition != NULL) {
        add_fact(block, simplify(block, condition));
    }
}

static void add_source(Block *block, const Source *source)
{
    if (source->kind == SOURCE_TABLE && source->table->partition_key != NULL) {
        list_append(block->planner->arena, &block->tables, source);
    } else if (source->kind == SOURCE_SUBQUERY) {
        add_subquery(block, source->query);
    } else if (source->kind == SOURCE_VALUES && source->rows.count == 1) {
        define_slot(block, source->slot, source->rows.items[0]);
    }
}

static void add_item(Block *block, const FromItem *item)
{
    backend_check_stack(block->planner->backend);
    if (item->source != NULL) {
        add_source(block, item->source);
        return;
    }
    Bitset right_slots = {0};
    planner_add_slots(block->planner, item->right, &right_slots);
    if (item->join == JOIN_INNER || planner_rejects_null_rows(&block->facts, &right_slots)) {
        add_condition(block, item->condition);
        add_item(block, item->right);
    } else {
        list_append(block->planner->arena, &block->optional_joins, item);
    }
    add_item(block, item->left);
}

static void add_query(Block *block, const Query *query)
{
    backend_check_stack(block->planner->backend);
    add_condition(block, query->where);
    if (query->from != NULL) {
        add_item(block, query->from);
    }
}

/* Only a column or a fixed value is put in. Anything else could double a tree at each level. */
static const Expression *resolve_column(const Expression *node, void *context)
{
    const Block *block = context;
    const Expression *resolved = NULL;
    while (node->kind == EXPRESSION_COLUMN &&
           bitset_contains(&block->defined_slots, node->column.slot)) {
        node = block->planner->facts[node->column.slot].definitions[node->column.number];
        if (node->kind == EXPRESSION_COLUMN ||
            (is_steady(node) && !expression_contains(node, EXPRESSION_COLUMN))) {
            resolved = node;
        }
    }
    return resolved;
}

static void resolve_facts(Block *block)
{
    List written = block->facts;
    block->facts = (List){0};
    list_for_each (const Expression, fact, &written) {
        add_condition(block,
                      expression_replace(block->planner->arena, fact, resolve_column, block));
    }
}

static void add_equalities(Block *block)
{
    Planner *planner = block->planner;
    Bitset slots = {0};
    list_for_each (const Expression, fact, &block->facts) {
        Bitset reads = planner_slots_read(planner, fact);
        bitset_add_all(planner->arena, &slots, &reads);
    }
    List derived = planner_derive_equalities(planner, &block->facts, &block->facts, &slots);
    list_append_all(planner->arena, &block->facts, &derived);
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

static void hand_to_tables(const Block *block)
{
    Planner *planner = block->planner;
    list_for_each (const Source, table, &block->tables) {
        backend_check_interrupts(planner->backend);
        list_for_each (const Expression, fact, &block->facts) {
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
    if (fact->kind != EXPRESSION_COMPARE || fact->compare.comparison != COMPARE_EQUAL) {
        return fact->kind == EXPRESSION_CONSTANT;
    }
    int side = fact->arguments[0]->kind == EXPRESSION_COLUMN ? 0 : 1;
    return fact->arguments[side]->kind == EXPRESSION_COLUMN &&
           !expression_contains(fact->arguments[1 - side], EXPRESSION_COLUMN);
}

static Block start_dependent_block(const Block *outer)
{
    Arena *arena = outer->planner->arena;
    Block block = {.planner = outer->planner};
    bitset_add_all(arena, &block.defined_slots, &outer->defined_slots);
    return block;
}

/* `inherited` are facts that hold for every outer row for which the block's rows matter. */
static void finish_block(Block *block, const List *inherited)
{
    Arena *arena = block->planner->arena;
    backend_check_stack(block->planner->backend);
    resolve_facts(block);
    list_append_all(arena, &block->facts, inherited);
    add_equalities(block);
    hand_to_tables(block);

    List handed_down = {0};
    list_for_each (const Expression, fact, &block->facts) {
        if (is_inherited(fact)) {
            list_append(arena, &handed_down, fact);
        }
    }
    list_for_each (const FromItem, join, &block->optional_joins) {
        Block right = start_dependent_block(block);
        add_condition(&right, join->condition);
        add_item(&right, join->right);
        finish_block(&right, &handed_down);
    }
    list_for_each (const Query, query, &block->absent_queries) {
        Block absent = start_dependent_block(block);
        add_subquery(&absent, query);
        finish_block(&absent, &handed_down);
    }
}

static bool joins_a_partitioned_table(const Statement *statement, const Query *query)
{
    const Source *only = query->from != NULL ? query->from->source : NULL;
    if (only != NULL && only->kind == SOURCE_TABLE && statement->subqueries.count == 0) {
        return false;
    }
    list_for_each (const Source, source, &statement->sources) {
        if (source->kind == SOURCE_TABLE && source->table->partition_key != NULL) {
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
    Block block = {.planner = planner};
    add_query(&block, query);
    finish_block(&block, &(List){0});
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
