/*
 * union_nodes.c: UNION ALL, one branch after another or merged in order. In PostgreSQL:
 * nodeAppend.c and nodeMergeAppend.c, where their children are not partitions.
 */
#include "executor/nodes/sorter.h"

typedef struct Union {
    Node node;
    int current; /* The branch that yielded the last row. */

    /* For a merge. A branch's next row waits in that branch's own slot. */
    Ordering ordering;
    bool *has_row; /* By branch. NULL until the pass asks for its first row. */
} Union;

static void start_union(Node *node)
{
    Arena *arena = node->execution->arena;
    const List *branches = &node->plan->branches;
    node->branches = ARENA_NEW_ARRAY(arena, Node *, branches->count);
    for (int i = 0; i < branches->count; i++) {
        node->branches[i] = node_start(node->execution, branches->items[i]);
    }
    ((Union *)node)->ordering = ordering_create(arena, &node->plan->merge_keys);
}

static const Value *row_of(const Node *node, int branch)
{
    return node->execution->slots[node->branches[branch]->plan->slot];
}

static void rewind_append(Node *node)
{
    ((Union *)node)->current = 0;
    node_rewind(node->branches[0]);
}

static bool next_append(Node *node)
{
    Union *append = (Union *)node;
    while (!node_next(node->branches[append->current])) {
        if (++append->current == node->plan->branches.count) {
            return false;
        }
        node_rewind(node->branches[append->current]);
    }
    node->execution->slots[node->plan->slot] = row_of(node, append->current);
    return true;
}

const NodeMethods UNION_ALL_METHODS = {
    .size = sizeof(Union), .start = start_union, .rewind = rewind_append, .next = next_append};

static void rewind_merge(Node *node)
{
    ((Union *)node)->has_row = NULL;
}

static void read_first_rows(Union *merge)
{
    Node *node = &merge->node;
    merge->has_row = ARENA_NEW_ARRAY(node->pass_arena, bool, node->plan->branches.count);
    for (int i = 0; i < node->plan->branches.count; i++) {
        node->branches[i]->rows_wanted = node->rows_wanted;
        node_rewind(node->branches[i]);
        merge->has_row[i] = node_next(node->branches[i]);
    }
}

static bool comes_before(const Union *merge, const Value *left, const Value *right)
{
    int order = 0;
    for (int i = 0; i < merge->ordering.keys->count && order == 0; i++) {
        const SortKey *key = merge->ordering.keys->items[i];
        int column = key->expression->column.number;
        order = ordering_compare(&merge->ordering, i, left[column], right[column]);
    }
    return order < 0;
}

/* Branches are written by hand and so are few, which is why this needs no heap. */
static bool next_merge(Node *node)
{
    Union *merge = (Union *)node;
    if (merge->has_row == NULL) {
        read_first_rows(merge);
    } else {
        merge->has_row[merge->current] = node_next(node->branches[merge->current]);
    }
    const Value *first = NULL;
    for (int i = 0; i < node->plan->branches.count; i++) {
        if (merge->has_row[i] && (first == NULL || comes_before(merge, row_of(node, i), first))) {
            first = row_of(node, i);
            merge->current = i;
        }
    }
    node->execution->slots[node->plan->slot] = first;
    return first != NULL;
}

const NodeMethods UNION_MERGE_METHODS = {
    .size = sizeof(Union), .start = start_union, .rewind = rewind_merge, .next = next_merge};
