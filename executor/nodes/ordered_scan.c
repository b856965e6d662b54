/*
 * ordered_scan.c: yields a table's rows in order. In PostgreSQL: an ordered Append, and
 * MergeAppend.
 *
 * Each pass builds a tree of streams as it goes. Partitions that follow one another in the order
 * form a chain, which touches the next only when the one before has run out. All else is merged:
 * partitions that overlap, a chain with the default and NULL partitions beside it, and the arms of
 * an OR within one leaf. A leaf with no index in the right order is read whole and sorted.
 */
#include "executor/nodes/ordered_scan.h"

#include "executor/nodes/leaf_scan.h"
#include "executor/nodes/sorter.h"

typedef struct Stream {
    /* Points the scan's slot at the next row. Not to be called again once it has returned false. */
    bool (*next)(OrderedScan *scan, struct Stream *stream);
} Stream;

/* Its buffers last as long as the execution, so it is used again once its leaf has run out. */
typedef struct LeafStream {
    Stream stream;
    LeafScan leaf_scan;
    bool is_sorted;
    RowSorter *sorter; /* NULL until a leaf needs one. */
} LeafStream;

typedef struct Chain {
    Stream stream;
    SurvivorFrame *partitions;
    Stream *current;
} Chain;

typedef struct MergeHead {
    Stream *stream;
    const Value *row;
} MergeHead;

typedef struct Merge {
    Stream stream;
    MergeHead *heap; /* A binary heap, with the first row in the order on top. */
    int count;
    bool has_yielded; /* The top's row has been given, so its stream must move on. */
} Merge;

struct OrderedScan {
    Node *node;
    LeafWalk *walk;
    const ScanOrder *order;
    Ordering ordering;
    List leaf_streams; /* LeafStream: all that were ever made. */
    List idle_streams; /* Those of them that are free. */
    Stream *root;      /* NULL until the pass is asked for a row. */
};

static Stream *open_relation(OrderedScan *scan, const PlanRelation *entry);

static bool next_in_leaf(OrderedScan *scan, Stream *stream)
{
    LeafStream *leaf = (LeafStream *)stream;
    if (leaf->is_sorted ? row_sorter_next(leaf->sorter) : leaf_scan_next(&leaf->leaf_scan)) {
        return true;
    }
    list_append(scan->node->execution->arena, &scan->idle_streams, leaf);
    return false;
}

static LeafStream *take_leaf_stream(OrderedScan *scan)
{
    if (scan->idle_streams.count > 0) {
        LeafStream *idle = scan->idle_streams.items[--scan->idle_streams.count];
        idle->is_sorted = false;
        return idle;
    }
    Arena *arena = scan->node->execution->arena;
    LeafStream *leaf = ARENA_NEW(arena, LeafStream);
    leaf->stream.next = next_in_leaf;
    leaf_scan_initialize(&leaf->leaf_scan, scan->node);
    list_append(arena, &scan->leaf_streams, leaf);
    return leaf;
}

static void sort_leaf(OrderedScan *scan, LeafStream *leaf)
{
    Node *node = scan->node;
    if (leaf->sorter == NULL) {
        leaf->sorter = ARENA_NEW(node->execution->arena, RowSorter);
        row_sorter_start(leaf->sorter, node, node->execution->arena, &scan->order->keys,
                         &node->plan->slots);
    }
    row_sorter_clear(leaf->sorter);
    while (leaf_scan_next(&leaf->leaf_scan)) {
        row_sorter_add(leaf->sorter);
        arena_reset(node->evaluation.arena);
    }
    row_sorter_finish(leaf->sorter);
    leaf->is_sorted = true;
}

static bool comes_before(const OrderedScan *scan, const MergeHead *left, const MergeHead *right)
{
    int order = 0;
    for (int i = 0; i < scan->order->keys.count && order == 0; i++) {
        const SortKey *key = scan->order->keys.items[i];
        int column = key->expression->column.number;
        order = ordering_compare(&scan->ordering, i, left->row[column], right->row[column]);
    }
    return order < 0;
}

static void sift_down(const OrderedScan *scan, Merge *merge, int place)
{
    MergeHead *heap = merge->heap;
    MergeHead sinking = heap[place];
    for (int child = 2 * place + 1; child < merge->count; child = 2 * place + 1) {
        if (child + 1 < merge->count && comes_before(scan, &heap[child + 1], &heap[child])) {
            child++;
        }
        if (!comes_before(scan, &heap[child], &sinking)) {
            break;
        }
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = sinking;
}

static bool advance_head(OrderedScan *scan, MergeHead *head)
{
    bool has_row = head->stream->next(scan, head->stream);
    head->row = scan->node->execution->slots[scan->node->plan->slot];
    return has_row;
}

static bool next_in_merge(OrderedScan *scan, Stream *stream)
{
    Merge *merge = (Merge *)stream;
    if (merge->has_yielded) {
        if (!advance_head(scan, &merge->heap[0])) {
            merge->heap[0] = merge->heap[--merge->count];
        }
        sift_down(scan, merge, 0);
    }
    if (merge->count == 0) {
        return false;
    }
    merge->has_yielded = true;
    scan->node->execution->slots[scan->node->plan->slot] = merge->heap[0].row;
    return true;
}

static Stream *merge_streams(OrderedScan *scan, const List *streams)
{
    if (streams->count == 1) {
        return streams->items[0];
    }
    Merge *merge = ARENA_NEW(scan->node->pass_arena, Merge);
    merge->stream.next = next_in_merge;
    merge->heap = ARENA_NEW_ARRAY(scan->node->pass_arena, MergeHead, streams->count);
    list_for_each (Stream, stream, streams) {
        merge->heap[merge->count].stream = stream;
        merge->count += advance_head(scan, &merge->heap[merge->count]);
    }
    for (int place = merge->count / 2 - 1; place >= 0; place--) {
        sift_down(scan, merge, place);
    }
    return &merge->stream;
}

static Stream *open_leaf(OrderedScan *scan, OpenRelation *leaf)
{
    const ScanMethod *method = leaf->method;
    if (method->sorts || method->arms.count == 0) {
        LeafStream *whole = take_leaf_stream(scan);
        leaf_scan_begin(&whole->leaf_scan, leaf);
        if (method->sorts) {
            sort_leaf(scan, whole);
        }
        return &whole->stream;
    }
    List arms = {0};
    for (int i = 0; i < method->arms.count; i++) {
        LeafStream *arm = take_leaf_stream(scan);
        leaf_scan_begin_arm(&arm->leaf_scan, leaf, i);
        list_append(scan->node->pass_arena, &arms, arm);
    }
    return merge_streams(scan, &arms);
}

static bool next_in_chain(OrderedScan *scan, Stream *stream)
{
    Chain *chain = (Chain *)stream;
    while (chain->current == NULL || !chain->current->next(scan, chain->current)) {
        const PlanRelation *entry = leaf_walk_next_partition(scan->walk, chain->partitions);
        if (entry == NULL) {
            return false;
        }
        chain->current = open_relation(scan, entry);
    }
    return true;
}

static void open_each(OrderedScan *scan, SurvivorFrame *partitions, List *streams)
{
    for (const PlanRelation *entry;
         (entry = leaf_walk_next_partition(scan->walk, partitions)) != NULL;) {
        list_append(scan->node->pass_arena, streams, open_relation(scan, entry));
    }
}

static Stream *open_partitioned(OrderedScan *scan, const PartitionLevel *level)
{
    Arena *arena = scan->node->pass_arena;
    SurvivorFrame *partitions = leaf_walk_prune(scan->walk, level);
    List streams = {0};
    if (!level->follows_order) {
        open_each(scan, partitions, &streams);
        return merge_streams(scan, &streams);
    }
    open_each(scan, survivors_split_off_strays(arena, partitions), &streams);
    const SortKey *first_key = scan->order->keys.items[0];
    partitions->is_backward = first_key->is_descending;
    Chain chain = {.stream.next = next_in_chain, .partitions = partitions};
    list_append(arena, &streams, arena_copy(arena, &chain, sizeof(chain)));
    return merge_streams(scan, &streams);
}

static Stream *open_relation(OrderedScan *scan, const PlanRelation *entry)
{
    backend_check_stack(scan->node->execution->backend);
    backend_check_interrupts(scan->node->execution->backend);
    OpenRelation *leaf = leaf_walk_open(scan->walk, entry);
    return leaf != NULL ? open_leaf(scan, leaf) : open_partitioned(scan, entry->level);
}

OrderedScan *ordered_scan_create(LeafWalk *walk)
{
    Node *node = walk->node;
    OrderedScan *scan = ARENA_NEW(node->execution->arena, OrderedScan);
    scan->node = node;
    scan->walk = walk;
    scan->order = node->plan->scan.order;
    scan->ordering = ordering_create(node->execution->arena, &scan->order->keys);
    return scan;
}

void ordered_scan_rewind(OrderedScan *scan)
{
    scan->root = NULL;
    scan->idle_streams.count = 0;
    list_append_all(scan->node->execution->arena, &scan->idle_streams, &scan->leaf_streams);
}

bool ordered_scan_next(OrderedScan *scan)
{
    if (scan->root == NULL) {
        scan->root = open_relation(scan, scan->node->plan->scan.root);
    }
    return scan->root->next(scan, scan->root);
}
