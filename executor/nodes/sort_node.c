/*
 * sort_node.c: ORDER BY. If the input is already in order by the first keys, rows that tie on those
 * are sorted a group at a time. In PostgreSQL: nodeSort.c and nodeIncrementalSort.c.
 */
#include "executor/nodes/sorter.h"

typedef struct SortNode {
    Node node;
    RowSorter sorter;
    bool has_more_input;
    bool has_waiting_row;  /* The input's current row is the first of the next group. */
    const Value **waiting; /* By slot: where the input had left that row. */
} SortNode;

static void start_sort(Node *node)
{
    SortNode *sort = (SortNode *)node;
    Execution *execution = node->execution;
    row_sorter_start(&sort->sorter, node, execution->arena, &node->plan->sort_keys,
                     &node->plan->input->slots);
    if (node->plan->presorted_count > 0) {
        sort->waiting = ARENA_NEW_ARRAY(execution->arena, const Value *,
                                        execution->plan->statement->sources.count);
    }
}

static void rewind_sort(Node *node)
{
    SortNode *sort = (SortNode *)node;
    row_sorter_clear(&sort->sorter);
    sort->has_more_input = true;
    sort->has_waiting_row = false;
}

static void sort_next_group(SortNode *sort)
{
    Node *node = &sort->node;
    const Value **slots = node->execution->slots;
    int presorted_count = node->plan->presorted_count;
    row_sorter_clear(&sort->sorter);
    if (sort->has_waiting_row) {
        node_copy_slots(slots, sort->waiting, &node->plan->input->slots);
        row_sorter_add(&sort->sorter);
    }
    while ((sort->has_more_input = node_next(node->input))) {
        if (presorted_count > 0 && !row_sorter_ties(&sort->sorter, presorted_count)) {
            node_copy_slots(sort->waiting, slots, &node->plan->input->slots);
            sort->has_waiting_row = true;
            break;
        }
        row_sorter_add(&sort->sorter);
    }
    row_sorter_finish(&sort->sorter);
}

static bool next_sort(Node *node)
{
    SortNode *sort = (SortNode *)node;
    while (!row_sorter_next(&sort->sorter)) {
        if (!sort->has_more_input) {
            return false;
        }
        sort_next_group(sort);
    }
    return true;
}

const NodeMethods SORT_METHODS = {
    .size = sizeof(SortNode), .start = start_sort, .rewind = rewind_sort, .next = next_sort};
