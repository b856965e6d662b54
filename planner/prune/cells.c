/* cells.c: from keys to cells to partitions. In PostgreSQL: get_matching_*_bounds. */
#include "planner/prune/cells.h"

enum {
    NULL_CELL = -1
};

int key_limit_compare(const KeyLimit *left, const KeyLimit *right)
{
    return type_comparator(left->type, right->type)(left->value, right->value);
}

/*
 * Finds the box's lowest or highest corner, and returns whether the box includes it. Keys are
 * ordered column by column, so a later column counts only while the earlier ones may lie exactly at
 * their limits: a >= 1 AND b >= 5 starts at (1, 5), but a > 1 AND b >= 5 just after (1, MAXVALUE).
 */
static bool find_corner(const PartitionBounds *bounds, const KeyInterval *box, bool is_upper,
                        Value *values, Comparator *comparators, BoundProbe *corner)
{
    bool is_included = true;
    int count = 0;
    while (is_included && count < bounds->key.column_count) {
        const KeyLimit *limit = is_upper ? &box[count].upper : &box[count].lower;
        if (limit->comparator == NULL) {
            break;
        }
        values[count] = limit->value;
        comparators[count] = limit->comparator;
        is_included = limit->is_inclusive;
        count++;
    }
    *corner = (BoundProbe){
        .values = values,
        .comparators = comparators,
        .value_count = count,
        .rest = is_upper == is_included ? RANGE_EDGE_MAXVALUE : RANGE_EDGE_MINVALUE,
    };
    return is_included;
}

/* The first or the last cell that the box reaches. */
static int find_outer_cell(const PartitionBounds *bounds, const KeyInterval *box, bool is_upper)
{
    Value values[PARTITION_MAX_KEY_COLUMNS];
    Comparator comparators[PARTITION_MAX_KEY_COLUMNS];
    BoundProbe corner;
    bool is_included = find_corner(bounds, box, is_upper, values, comparators, &corner);

    if (bounds->key.method == PARTITION_BY_RANGE) {
        /*
         * An entry that lies exactly at the corner starts a new cell. The box reaches into that
         * cell from below only if the corner is a whole key that it includes, as with a <= 10.
         */
        bool is_key = is_included && corner.value_count == bounds->key.column_count;
        return partition_bounds_count_below(bounds, &corner, !is_upper || is_key);
    }

    /* The sum is odd, and so an entry's own cell, exactly if the list has the corner's value. */
    int below = partition_bounds_count_below(bounds, &corner, false);
    int below_or_at = partition_bounds_count_below(bounds, &corner, true);
    if (is_included) {
        return below + below_or_at;
    }
    /* A strict limit stops at the gap on the inner side of its value. */
    return 2 * (is_upper ? below : below_or_at);
}

static void add_place(Arena *arena, RunList *list, int place)
{
    if (place != NO_PARTITION) {
        runs_add(arena, list, place, place + 1);
    }
}

static bool is_one_value(const KeyInterval *interval)
{
    return interval->lower.comparator != NULL && interval->upper.comparator != NULL &&
           key_limit_compare(&interval->lower, &interval->upper) == 0;
}

/* The hash is known only if each column is confined to one value. A NULL adds nothing to it. */
static void add_hash_cells(Arena *arena, const PartitionBounds *bounds, const KeyInterval *box,
                           RunList *cells)
{
    uint64_t hash = 0;
    for (int column = 0; column < bounds->key.column_count; column++) {
        if (box[column].excludes_values) {
            continue;
        }
        if (!is_one_value(&box[column])) {
            runs_add(arena, cells, 0, bounds->partition_count);
            return;
        }
        hash = partition_hash_add(hash, box[column].lower.type, box[column].lower.value);
    }
    add_place(arena, cells, partition_bounds_route_hash(bounds, hash));
}

void cells_add_box(Arena *arena, const PartitionBounds *bounds, const KeyInterval *box,
                   RunList *cells)
{
    bool allows_null = false;
    bool needs_null = false;
    for (int column = 0; column < bounds->key.column_count; column++) {
        if (box[column].excludes_null && box[column].excludes_values) {
            return; /* The conditions contradict each other, so the box is empty. */
        }
        allows_null |= !box[column].excludes_null;
        needs_null |= box[column].excludes_values;
    }
    if (bounds->key.method == PARTITION_BY_HASH) {
        add_hash_cells(arena, bounds, box, cells);
        return;
    }
    if (allows_null) {
        runs_add(arena, cells, NULL_CELL, NULL_CELL + 1);
    }
    if (!needs_null) {
        int first = find_outer_cell(bounds, box, false);
        int last = find_outer_cell(bounds, box, true);
        runs_add(arena, cells, first, last + 1);
    }
}

static int range_cell_owner(const PartitionBounds *bounds, int cell)
{
    return cell == 0 ? NO_PARTITION : bounds->entries[cell - 1].owner;
}

/*
 * Adds the partitions that own the cells, and returns whether any cell is a gap. Range partitions
 * are numbered in key order and own one cell each, so only the two ends need a look, however many
 * lie between: there is a gap if there are fewer owners than cells.
 */
static bool add_range_owners(Arena *arena, const PartitionBounds *bounds, PartitionRun cells,
                             RunList *partitions)
{
    int first = cells.first;
    int last = cells.end - 1;
    while (first <= last && range_cell_owner(bounds, first) == NO_PARTITION) {
        first++;
    }
    if (first > last) {
        return true;
    }
    while (range_cell_owner(bounds, last) == NO_PARTITION) {
        last--;
    }
    int first_owner = range_cell_owner(bounds, first);
    int end_owner = range_cell_owner(bounds, last) + 1;
    runs_add(arena, partitions, first_owner, end_owner);
    return end_owner - first_owner < cells.end - cells.first;
}

/*
 * The same for a list, where any entry may belong to any partition, so each one is visited. Owners
 * that follow one another are gathered into one run. The even cells are the gaps.
 */
static bool add_list_owners(Arena *arena, const PartitionBounds *bounds, PartitionRun cells,
                            RunList *partitions)
{
    PartitionRun owners = {0};
    for (int index = cells.first / 2; index < cells.end / 2; index++) {
        int owner = bounds->entries[index].owner;
        if (owner < owners.first || owner > owners.end) {
            runs_add(arena, partitions, owners.first, owners.end);
            owners = (PartitionRun){.first = owner, .end = owner + 1};
        } else if (owner == owners.end) {
            owners.end++;
        }
    }
    runs_add(arena, partitions, owners.first, owners.end);
    return cells.first % 2 == 0 || cells.end - cells.first > 1;
}

PartitionSet cells_to_partitions(Arena *arena, const PartitionBounds *bounds, const RunList *cells)
{
    RunList partitions = {0};
    bool has_gap = false;
    for (int i = 0; i < cells->count; i++) {
        PartitionRun run = cells->runs[i];
        if (run.first == NULL_CELL) {
            add_place(arena, &partitions, partition_bounds_route_null(bounds));
            run.first++;
        }
        if (run.first == run.end) {
            continue;
        }
        switch (bounds->key.method) {
        case PARTITION_BY_RANGE:
            has_gap |= add_range_owners(arena, bounds, run, &partitions);
            break;
        case PARTITION_BY_LIST:
            has_gap |= add_list_owners(arena, bounds, run, &partitions);
            break;
        case PARTITION_BY_HASH:
            runs_add(arena, &partitions, run.first, run.end);
            break;
        }
    }
    /* The keys that no partition names go to the default. */
    if (has_gap) {
        add_place(arena, &partitions, bounds->default_position);
    }
    runs_combine(arena, &partitions, 0, 1);
    return (PartitionSet){.runs = partitions.runs, .run_count = partitions.count};
}
