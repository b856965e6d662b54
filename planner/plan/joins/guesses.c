/*
 * guesses.c: how many rows a FROM item reads and yields, going by its keys alone. There are no
 * statistics: all tables are taken to be of one size, and all partitioned ones to have as many
 * leaves, so the shape of a plan never depends on the data or on the number of partitions.
 * A guess of one row is taken as proof, so whatever may yield more is given at least two.
 */
#include "planner/plan/planner.h"

enum {
    TABLE_ROWS = 1000,
    LEAVES = 100,
    SUBQUERY_ROWS = 100,
    FEW_ROWS = 10, /* Of a function, of VALUES, or under a LIMIT. */
    EQUALITY_DIVISOR = 100,
    FILTER_DIVISOR = 2,
};

/* By what a search with this score divides the rows of an index, or the leaves of a table. */
static double divisor_of(int score)
{
    static const double DIVISORS[] = {1, 3, 10, 30, EQUALITY_DIVISOR};
    if (score >= SCORE_UNIQUE_LIST) {
        return score == SCORE_UNIQUE ? TABLE_ROWS : TABLE_ROWS / 3;
    }
    return score <= SCORE_PER_EQUALITY ? DIVISORS[score] : EQUALITY_DIVISOR + score;
}

/* One row is kept for what cannot yield more, since that changes how it is joined. */
static Guess apply_filter(Planner *planner, double rows_read, int slot, const List *filter)
{
    double rows = rows_read;
    list_for_each (const Expression, condition, filter) {
        Bitset reads = planner_slots_read(planner, condition);
        if (bitset_contains(&reads, slot)) {
            rows /= planner_is_equality(condition) ? EQUALITY_DIVISOR : FILTER_DIVISOR;
        }
    }
    double least = rows_read <= 1 ? 1 : 2;
    return (Guess){.rows = rows < least ? least : rows, .cost = rows_read};
}

static Guess guess_table(Planner *planner, const Source *source, const List *conditions)
{
    const ScanMethod *method =
        planner_choose_scan_method(planner, source, source->table, conditions, NULL);
    double rows = TABLE_ROWS / divisor_of(method->score);
    if (source->table->partition_key != NULL && method->score < SCORE_UNIQUE_LIST) {
        double leaves =
            LEAVES / divisor_of(planner_score_partition_key(planner, source, conditions));
        rows *= leaves < 1 ? 1 : leaves;
    }
    return apply_filter(planner, rows, source->slot, &method->filter);
}

static double guess_subquery_rows(Planner *planner, const Query *query)
{
    if (query->from == NULL || (query->is_grouped && query->group_by.count == 0)) {
        return 1;
    }
    if (query->limit == NULL) {
        return SUBQUERY_ROWS;
    }
    return planner_constant_limit(planner, query) == 1 ? 1 : FEW_ROWS;
}

/* A subquery that was not pulled up is small if conditions from outside reach one of its keys. */
static double guess_narrowed_rows(Planner *planner, const Query *query, int slot,
                                  const List *conditions)
{
    double rows = guess_subquery_rows(planner, query);
    if (query->from == NULL || !planner_is_transparent(query)) {
        return rows;
    }
    List pushed = planner_push_into_query(planner, query, slot, conditions);
    double narrowed = planner_guess(planner, query->from, &pushed).cost + 1;
    return narrowed < rows ? narrowed : rows;
}

static Guess guess_source(Planner *planner, const Source *source, const List *conditions)
{
    double rows = SUBQUERY_ROWS;
    if (source->kind == SOURCE_TABLE) {
        return guess_table(planner, source, conditions);
    }
    if (source->kind == SOURCE_SUBQUERY) {
        rows = guess_narrowed_rows(planner, source->query, source->slot, conditions);
    } else if (source->kind == SOURCE_UNION_ALL) {
        rows = 0;
        list_for_each (const Query, branch, &source->branches) {
            rows += guess_narrowed_rows(planner, branch, source->slot, conditions);
        }
    } else if (source->kind == SOURCE_WITH_QUERY) {
        const Query *query = planner->statement->subqueries.items[source->subquery];
        rows = query->write != NULL ? FEW_ROWS : guess_subquery_rows(planner, query);
    } else if (source->kind == SOURCE_FUNCTION || source->kind == SOURCE_VALUES) {
        rows = source->rows.count == 1 ? 1 : FEW_ROWS;
    }
    return apply_filter(planner, rows, source->slot, conditions);
}

/* Joins within the item are taken to start from its cheapest source, and to follow keys. */
Guess planner_guess(Planner *planner, const FromItem *item, const List *conditions)
{
    backend_check_stack(planner->backend);
    if (item->source != NULL) {
        return guess_source(planner, item->source, conditions);
    }
    Guess guess = planner_guess(planner, item->left, conditions);
    if (item->right == NULL || item->join == JOIN_SEMI) {
        return guess;
    }
    Guess right = planner_guess(planner, item->right, conditions);
    if (item->join == JOIN_INNER && right.cost < guess.cost) {
        guess = right;
    }
    return (Guess){.rows = guess.rows + 1, .cost = guess.cost + guess.rows};
}
