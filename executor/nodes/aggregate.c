/*
 * aggregate.c: GROUP BY and aggregates, by hashing. In PostgreSQL: nodeAgg.c. If the input is in
 * order by some keys, the groups so far are yielded whenever those change, so a LIMIT can stop it.
 */
#include "engine/expression/tree.h"
#include "executor/nodes/row_table.h"
#include "executor/nodes/saved_row.h"
#include "executor/nodes/sorter.h"

typedef struct Accumulator {
    AggregateState state;
    List held_back; /* SortEntry: the inputs of an aggregate with DISTINCT or ORDER BY. */
} Accumulator;

typedef struct Group {
    const SavedRow *first_row; /* NULL without GROUP BY. */
    Accumulator accumulators[];
} Group;

typedef struct Aggregate {
    Node node;
    List *orders; /* For each aggregate, the SortKeys by which its inputs go in; may be empty. */
    Value *results;
    const Value **waiting; /* By slot: where the input had left its last row. */

    /* These last for one pass. */
    RowTable *by_group_keys;
    RowTable *by_presorted_keys;
    Value *keys;
    List groups;
    int complete_count; /* The first so many groups will get no more rows. */
    int next_group;
    bool has_more_input;
} Aggregate;

/* DISTINCT also sorts by the arguments, to bring equal ones together. */
static void start_aggregate(Node *node)
{
    Aggregate *aggregate = (Aggregate *)node;
    Arena *arena = node->execution->arena;
    const List *calls = &node->plan->aggregate.aggregates;
    aggregate->results = node_create_row(node);
    aggregate->waiting =
        ARENA_NEW_ARRAY(arena, const Value *, node->execution->plan->statement->sources.count);
    aggregate->orders = ARENA_NEW_ARRAY(arena, List, calls->count);
    for (int i = 0; i < calls->count; i++) {
        const AggregateCall *call = calls->items[i];
        list_append_all(arena, &aggregate->orders[i], &call->order);
        for (int j = 0; call->is_distinct && j < call->call->argument_count; j++) {
            SortKey key = {.expression = call->call->arguments[j]};
            list_append(arena, &aggregate->orders[i], arena_copy(arena, &key, sizeof(key)));
        }
    }
}

static FunctionCall describe_call(Node *node, const Expression *call, const Value *arguments)
{
    return (FunctionCall){node->execution->backend, node->pass_arena, call, arguments,
                          call->argument_count};
}

static void add_input(Node *node, const Expression *call, AggregateState *state,
                      const Value *arguments)
{
    for (int i = 0; i < call->argument_count; i++) {
        if (arguments[i].is_null && !call->function->accepts_null) {
            return;
        }
    }
    FunctionCall details = describe_call(node, call, arguments);
    call->function->aggregate->add(state, &details);
}

/* A key that is also an argument is not evaluated again, since it may be volatile. */
static Value key_value(Node *node, const SortKey *key, const Expression *call,
                       const Value *arguments)
{
    for (int i = 0; i < call->argument_count; i++) {
        if (expression_equal(key->expression, call->arguments[i])) {
            return arguments[i];
        }
    }
    return node_evaluate_for_pass(node, key->expression);
}

static void accumulate(Node *node, const AggregateCall *aggregate, const List *order,
                       Accumulator *accumulator)
{
    if (aggregate->filter != NULL && !value_is_true(node_evaluate(node, aggregate->filter))) {
        return;
    }
    const Expression *call = aggregate->call;
    Arena *arena = order->count > 0 ? node->pass_arena : node->evaluation.arena;
    Value *arguments = arena_allocate(arena, call->argument_count * sizeof(Value));
    for (int i = 0; i < call->argument_count; i++) {
        arguments[i] = value_copy(arena, node_evaluate(node, call->arguments[i]));
    }
    if (order->count > 0) {
        SortEntry *entry = sorter_add(node, &accumulator->held_back, order, arguments);
        for (int i = 0; i < order->count; i++) {
            entry->keys[i] = key_value(node, order->items[i], call, arguments);
        }
    } else {
        add_input(node, call, &accumulator->state, arguments);
    }
}

static bool are_same_arguments(const Expression *call, const Value *left, const Value *right)
{
    for (int i = 0; i < call->argument_count; i++) {
        TypeId type = call->arguments[i]->type.id;
        if (left[i].is_null != right[i].is_null ||
            (!left[i].is_null && type_comparator(type, type)(left[i], right[i]) != 0)) {
            return false;
        }
    }
    return true;
}

static Value finish(Node *node, const AggregateCall *aggregate, const List *order,
                    Accumulator *accumulator)
{
    const Expression *call = aggregate->call;
    const Value *previous = NULL;
    sorter_sort(node->pass_arena, &accumulator->held_back, order);
    list_for_each (const SortEntry, entry, &accumulator->held_back) {
        if (!aggregate->is_distinct || previous == NULL ||
            !are_same_arguments(call, previous, entry->row)) {
            add_input(node, call, &accumulator->state, entry->row);
        }
        previous = entry->row;
    }
    FunctionCall details = describe_call(node, call, NULL);
    return call->function->aggregate->finish(&accumulator->state, &details);
}

static Group *add_group(Aggregate *aggregate)
{
    Node *node = &aggregate->node;
    size_t size = sizeof(Group) + node->plan->aggregate.aggregates.count * sizeof(Accumulator);
    Group *group = arena_allocate_zeroed(node->pass_arena, size);
    list_append(node->pass_arena, &aggregate->groups, group);
    return group;
}

static void rewind_aggregate(Node *node)
{
    Aggregate *aggregate = (Aggregate *)node;
    const AggregatePlan *plan = &node->plan->aggregate;
    Arena *arena = node->pass_arena;
    aggregate->groups = (List){0};
    aggregate->complete_count = 0;
    aggregate->next_group = 0;
    aggregate->has_more_input = true;
    if (plan->group_by.count == 0) {
        add_group(aggregate); /* There is one even if there are no rows. */
        return;
    }
    aggregate->by_group_keys = row_table_create(arena, &plan->group_by, &plan->group_by);
    aggregate->by_presorted_keys = row_table_create(arena, &plan->presorted, &plan->presorted);
    aggregate->keys = ARENA_NEW_ARRAY(arena, Value, plan->group_by.count + plan->presorted.count);
}

/* The current row begins a group. If its presorted keys are new, the earlier ones are complete. */
static void complete_earlier_groups(Aggregate *aggregate)
{
    Node *node = &aggregate->node;
    node_evaluate_list(node, &node->plan->aggregate.presorted, aggregate->keys);
    List *ties = row_table_enter(aggregate->by_presorted_keys, aggregate->keys);
    if (ties->count == 0) {
        list_append(node->pass_arena, ties, NULL);
        aggregate->complete_count = aggregate->groups.count;
        node_copy_slots(aggregate->waiting, node->execution->slots, &node->plan->input->slots);
    }
}

static Group *find_group(Aggregate *aggregate)
{
    Node *node = &aggregate->node;
    if (node->plan->aggregate.group_by.count == 0) {
        return aggregate->groups.items[0];
    }
    node_evaluate_list(node, &node->plan->aggregate.group_by, aggregate->keys);
    List *found = row_table_enter(aggregate->by_group_keys, aggregate->keys);
    if (found->count == 0) {
        complete_earlier_groups(aggregate);
        Group *group = add_group(aggregate);
        group->first_row =
            saved_row_create(node->execution, node->pass_arena, &node->plan->input->slots);
        list_append(node->pass_arena, found, group);
    }
    return found->items[0];
}

static void read_until_a_group_is_complete(Aggregate *aggregate)
{
    Node *node = &aggregate->node;
    const List *calls = &node->plan->aggregate.aggregates;
    if (aggregate->next_group > 0) {
        node_copy_slots(node->execution->slots, aggregate->waiting, &node->plan->input->slots);
    }
    while (aggregate->next_group == aggregate->complete_count) {
        if (!node_next(node->input)) {
            aggregate->has_more_input = false;
            aggregate->complete_count = aggregate->groups.count;
            return;
        }
        Group *group = find_group(aggregate);
        for (int i = 0; i < calls->count; i++) {
            accumulate(node, calls->items[i], &aggregate->orders[i], &group->accumulators[i]);
        }
        arena_reset(node->evaluation.arena);
    }
}

static bool next_aggregate(Node *node)
{
    Aggregate *aggregate = (Aggregate *)node;
    if (aggregate->next_group == aggregate->complete_count && aggregate->has_more_input) {
        read_until_a_group_is_complete(aggregate);
    }
    if (aggregate->next_group == aggregate->complete_count) {
        return false;
    }

    Group *group = aggregate->groups.items[aggregate->next_group++];
    if (group->first_row != NULL) {
        saved_row_restore(node->execution, group->first_row, &node->plan->input->slots);
    }
    const List *calls = &node->plan->aggregate.aggregates;
    for (int i = 0; i < calls->count; i++) {
        aggregate->results[i] =
            finish(node, calls->items[i], &aggregate->orders[i], &group->accumulators[i]);
    }
    node->execution->slots[node->plan->slot] = aggregate->results;
    return true;
}

const NodeMethods AGGREGATE_METHODS = {.size = sizeof(Aggregate),
                                       .start = start_aggregate,
                                       .rewind = rewind_aggregate,
                                       .next = next_aggregate};
