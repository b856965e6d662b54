/* explain_plan.c: the lines of EXPLAIN that show the plan. There are no estimates to show. */
#include "engine/catalog/names.h"
#include "engine/types/quote.h"
#include "executor/commands/explain/explain_writer.h"
#include "executor/modify/modify.h"
#include "executor/nodes/subquery.h"
#include "planner/plan/survivors.h"

enum {
    NO_OWN_SLOT = -1
};

typedef struct AliasUses {
    const char *alias;
    int count;
} AliasUses;

static AliasUses *find_uses(PlanWriter *writer, List *all, const char *alias)
{
    backend_check_interrupts(writer->backend);
    list_for_each (AliasUses, uses, all) {
        if (strcmp(uses->alias, alias) == 0) {
            return uses;
        }
    }
    AliasUses *uses = ARENA_NEW(writer->arena, AliasUses);
    uses->alias = alias;
    list_append(writer->arena, all, uses);
    return uses;
}

static const char *take_name(PlanWriter *writer, AliasUses *uses)
{
    int number = uses->count++;
    return number == 0 ? uses->alias : arena_format(writer->arena, "%s_%d", uses->alias, number);
}

static bool is_changed(const Plan *plan, const TableScanPlan *scan)
{
    list_for_each (const PlanNode, node, &plan->modifications) {
        if (node->modify->target_scan == scan) {
            return true;
        }
    }
    return false;
}

/* This plans the leaves that were left for their first use. */
static int count_leaves(PlanWriter *writer, const TableScanPlan *scan)
{
    const List *members = survivors_of_planning(writer->backend, writer->arena, scan);
    int count = 0;
    list_for_each (const PlanRelation, member, members) {
        count += !member->is_partitioned;
    }
    return count;
}

/* As PlanRelation: the leaves that survive start-up pruning, and perhaps others that are open. */
static List shown_leaves(PlanWriter *writer, const TableScanPlan *scan, bool with_opened)
{
    Execution *execution = writer->execution;
    Bitset survivors = {0};
    const List *listed = execution_survivors(execution, scan);
    list_for_each (const PlanRelation, entry, listed) {
        bitset_add(writer->arena, &survivors, entry->position);
    }
    List shown = {0};
    const List *members = survivors_of_planning(execution->backend, writer->arena, scan);
    list_for_each (const PlanRelation, member, members) {
        bool is_opened = with_opened && execution_relation_at(execution, member->position) != NULL;
        if (!member->is_partitioned &&
            (is_opened || bitset_contains(&survivors, member->position))) {
            list_append(writer->arena, &shown, member);
        }
    }
    return shown;
}

static void name_leaves(PlanWriter *writer, const TableScanPlan *scan, AliasUses *uses)
{
    const char *own = writer->qualifiers[scan->root->slot];
    bool stands_in = count_leaves(writer, scan) == 1 && !is_changed(writer->plan, scan);
    List shown = shown_leaves(writer, scan, true);
    list_for_each (const PlanRelation, leaf, &shown) {
        const char *alias = stands_in ? own : take_name(writer, uses);
        number_map_add(writer->arena, &writer->aliases, leaf->position, (char *)alias);
    }
}

/*
 * The second table called "a" is "a_1", and partitions are numbered after their table in the same
 * way. One that stands in for its table keeps that table's name. In PostgreSQL: set_rtable_names.
 */
static void choose_aliases(PlanWriter *writer)
{
    const Plan *plan = writer->plan;
    const List *sources = &plan->statement->sources;
    writer->qualifiers = ARENA_NEW_ARRAY(writer->arena, const char *, sources->count);
    List all = {0};
    list_for_each (const Source, source, sources) {
        if (source->kind == SOURCE_TABLE) {
            writer->qualifiers[source->slot] =
                take_name(writer, find_uses(writer, &all, source->alias));
        }
    }
    list_for_each (const TableScanPlan, scan, &plan->scans) {
        if (scan->root->is_partitioned) {
            name_leaves(writer, scan,
                        find_uses(writer, &all, plan_source(plan, scan->root->slot)->alias));
        }
    }
}

static void write_node(PlanWriter *writer, const Node *node);

static RowCounts counts_of(const Node *node)
{
    return (RowCounts){node->passes, node->rows, node->rows_filtered};
}

static const char *name_with_alias(PlanWriter *writer, const char *table, const char *alias)
{
    const char *name = quote_name(writer->arena, table);
    if (strcmp(alias, table) == 0) {
        return name;
    }
    return arena_format(writer->arena, "%s %s", name, quote_name(writer->arena, alias));
}

/* With the column on the left. */
static const Expression *as_searched(Arena *arena, const KeyCondition *key)
{
    if (key->condition->kind != EXPRESSION_COMPARE && !key->is_list) {
        return key->condition;
    }
    ExpressionKind kind = key->is_list ? EXPRESSION_COMPARE_ARRAY : EXPRESSION_COMPARE;
    Expression *condition =
        expression_binary(arena, kind, key->condition->type, key->column, key->value);
    condition->compare.comparison = key->comparison;
    return condition;
}

static const char *alias_of(const PlanWriter *writer, const PlanRelation *entry)
{
    return entry->is_named ? writer->qualifiers[entry->slot]
                           : number_map_get(&writer->aliases, entry->position);
}

static const char *name_relation(PlanWriter *writer, const PlanRelation *entry)
{
    const char *name = name_with_alias(writer, entry->relation->name, alias_of(writer, entry));
    if (!writer->is_verbose) {
        return name;
    }
    Backend *backend = writer->backend;
    Oid schema = entry->relation->schema;
    const char *qualifier = schema == schema_temporary(backend)
                                ? "pg_temp"
                                : schema_name(backend, writer->arena, schema);
    return arena_format(writer->arena, "%s.%s", quote_name(writer->arena, qualifier), name);
}

static List index_conditions(PlanWriter *writer, const ScanMethod *method)
{
    List keys = {0};
    list_append_all(writer->arena, &keys, &method->equalities);
    list_append(writer->arena, &keys, method->any_of);
    list_append(writer->arena, &keys, method->lower);
    list_append(writer->arena, &keys, method->upper);

    List conditions = {0};
    list_for_each (const KeyCondition, key, &keys) {
        if (key != NULL) {
            list_append(writer->arena, &conditions, as_searched(writer->arena, key));
        }
    }
    return conditions;
}

static void write_method(PlanWriter *writer, const PlanRelation *entry, RowCounts counts)
{
    const ScanMethod *method = entry->method;
    const char *table = name_relation(writer, entry);
    const char *title =
        arena_format(writer->arena, "%s Scan on %s", method->by_tid != NULL ? "Tid" : "Seq", table);
    if (method->index != NO_INDEX) {
        const char *index = quote_name(writer->arena, entry->relation->indexes[method->index].name);
        title = arena_format(writer->arena, "Index Scan%s using %s on %s",
                             method->is_backward ? " Backward" : "", index, table);
    }
    explain_heading(writer, title, counts);
    if (method->index != NO_INDEX) {
        List conditions = index_conditions(writer, method);
        explain_conditions(writer, "Index Cond", &conditions);
    } else if (method->by_tid != NULL) {
        explain_detail(writer, "TID Cond: %s",
                       explain_expression(writer, as_searched(writer->arena, method->by_tid)));
    }
    explain_filter(writer, &method->filter, counts);
}

/* The arms of an OR are counted together, so they are details and not nodes. */
static void write_arms(PlanWriter *writer, const PlanRelation *entry, RowCounts counts)
{
    const char *table = name_relation(writer, entry);
    explain_heading(writer, arena_format(writer->arena, "Index Union Scan on %s", table), counts);
    list_for_each (const ScanMethod, arm, &entry->method->arms) {
        const char *index = quote_name(writer->arena, entry->relation->indexes[arm->index].name);
        List conditions = index_conditions(writer, arm);
        explain_conditions(writer, arena_format(writer->arena, "Index Cond (%s)", index),
                           &conditions);
        writer->indent += 2;
        explain_conditions(writer, "Filter", &arm->filter);
        writer->indent -= 2;
    }
    explain_filter(writer, &(List){0}, counts);
}

static void write_leaf(PlanWriter *writer, const PlanRelation *entry, const ScanOrder *order)
{
    const OpenRelation *leaf = execution_relation_at(writer->execution, entry->position);
    RowCounts counts = {0};
    if (leaf != NULL) {
        counts = (RowCounts){leaf->passes, leaf->rows, leaf->rows_filtered};
    }
    int indent = writer->indent;
    const char *table_qualifier = writer->qualifiers[entry->slot];
    writer->qualifiers[entry->slot] = alias_of(writer, entry);
    writer->own_slot = entry->slot;
    if (entry->method->sorts) {
        explain_heading(writer, "Sort", (RowCounts){counts.passes, counts.rows, 0});
        explain_detail(writer, "Sort Key: %s", explain_sort_keys(writer, &order->keys));
    }
    if (entry->method->arms.count > 0) {
        write_arms(writer, entry, counts);
    } else {
        write_method(writer, entry, counts);
    }
    writer->qualifiers[entry->slot] = table_qualifier;
    writer->own_slot = NO_OWN_SLOT;
    writer->indent = indent;
}

/* Whether an ordered scan reads all its leaves one after another. */
static bool is_one_chain(PlanWriter *writer, const TableScanPlan *scan)
{
    const List *members = survivors_of_planning(writer->backend, writer->arena, scan);
    list_for_each (const PlanRelation, member, members) {
        if (member->is_partitioned && survivors_need_merging(writer->arena, member->level)) {
            return false;
        }
    }
    return true;
}

static void write_append(PlanWriter *writer, const Node *node, List *leaves)
{
    const ScanOrder *order = node->plan->scan.order;
    if (order != NULL && !is_one_chain(writer, &node->plan->scan)) {
        explain_heading(writer, "Merge Append", counts_of(node));
        explain_detail(writer, "Sort Key: %s", explain_sort_keys(writer, &order->keys));
        return;
    }
    explain_heading(writer, "Append", counts_of(node));
    if (order != NULL && ((const SortKey *)order->keys.items[0])->is_descending) {
        List reversed = {0};
        for (int i = leaves->count - 1; i >= 0; i--) {
            list_append(writer->arena, &reversed, leaves->items[i]);
        }
        *leaves = reversed;
    }
}

static void write_table_scan(PlanWriter *writer, const Node *node)
{
    List started = shown_leaves(writer, &node->plan->scan, false);
    int planned_count = count_leaves(writer, &node->plan->scan);
    if (planned_count == 0) {
        explain_heading(writer, "Result", counts_of(node));
        explain_detail(writer, "One-Time Filter: false");
    } else if (node->plan->scan.gate.count > 0) {
        explain_heading(writer, "Result", counts_of(node));
        explain_conditions(writer, "One-Time Filter", &node->plan->scan.gate);
    }
    if (planned_count > 1 || started.count < planned_count) {
        write_append(writer, node, &started);
    }
    if (started.count < planned_count) {
        explain_detail(writer, "Subplans Removed: %d", planned_count - started.count);
    }
    list_for_each (const PlanRelation, leaf, &started) {
        write_leaf(writer, leaf, node->plan->scan.order);
    }
}

static const char *title_of_join(const JoinPlan *join)
{
    static const char *const HASHED[] = {
        [JOIN_INNER] = "Hash Join", [JOIN_LEFT] = "Hash Left Join", [JOIN_SEMI] = "Hash Semi Join"};
    static const char *const LOOPED[] = {
        [JOIN_INNER] = "Nested Loop",
        [JOIN_LEFT] = "Nested Loop Left Join",
        [JOIN_SEMI] = "Nested Loop Semi Join",
    };
    return join->stores_inner && join->inner_keys.count > 0 ? HASHED[join->kind]
                                                            : LOOPED[join->kind];
}

static const char *title_of_function_scan(PlanWriter *writer, const PlanNode *plan)
{
    const char *alias = plan_source(writer->plan, plan->slot)->alias;
    const char *title = "Function Scan on";
    if (plan->call->kind == EXPRESSION_FUNCTION && strcmp(plan->call->function->name, alias) != 0) {
        title = arena_format(writer->arena, "%s %s", title, plan->call->function->name);
    }
    return arena_format(writer->arena, "%s %s", title, quote_name(writer->arena, alias));
}

static const char *title_of(PlanWriter *writer, const PlanNode *plan)
{
    static const char *const TITLES[] = {
#define PLAN_NODE(kind, methods, name) [kind] = (name),
#include "planner/plan/plan_nodes.def"
#undef PLAN_NODE
    };
    switch (plan->kind) {
    case NODE_SORT:
        return plan->presorted_count > 0 ? "Incremental Sort" : "Sort";
    case NODE_AGGREGATE:
        if (plan->aggregate.presorted.count > 0) {
            return "GroupAggregate";
        }
        return plan->aggregate.group_by.count > 0 ? "HashAggregate" : "Aggregate";
    case NODE_WITH_SCAN: {
        const Query *query = writer->plan->statement->subqueries.items[plan->subquery];
        return arena_format(writer->arena, "CTE Scan on %s",
                            name_with_alias(writer, query->with_name,
                                            plan_source(writer->plan, plan->slot)->alias));
    }
    case NODE_FUNCTION_SCAN:
        return title_of_function_scan(writer, plan);
    default:
        return TITLES[plan->kind];
    }
}

/* Lets a computed column be shown as the expression behind it. */
static void note_definitions(PlanWriter *writer, const PlanNode *plan)
{
    for (; plan != NULL; plan = plan->input) {
        if (plan->kind == NODE_PROJECT) {
            writer->definitions[plan->slot] = &plan->outputs;
        } else if (plan->kind == NODE_AGGREGATE) {
            writer->aggregates[plan->slot] = &plan->aggregate.aggregates;
        }
    }
}

static void write_keys(PlanWriter *writer, const PlanNode *plan)
{
    if (plan->kind == NODE_SORT) {
        explain_detail(writer, "Sort Key: %s", explain_sort_keys(writer, &plan->sort_keys));
        List presorted = {.items = plan->sort_keys.items, .count = plan->presorted_count};
        if (presorted.count > 0) {
            explain_detail(writer, "Presorted Key: %s", explain_sort_keys(writer, &presorted));
        }
    } else if (plan->kind == NODE_UNION_MERGE) {
        note_definitions(writer, plan->branches.items[0]);
        explain_detail(writer, "Sort Key: %s", explain_sort_keys(writer, &plan->merge_keys));
    } else if (plan->kind == NODE_AGGREGATE && plan->aggregate.group_by.count > 0) {
        explain_detail(writer, "Group Key: %s",
                       explain_expressions(writer, &plan->aggregate.group_by));
    }
}

static bool is_hash_key(const JoinPlan *join, const Expression *condition)
{
    for (int i = 0; condition->kind == EXPRESSION_COMPARE && i < join->inner_keys.count; i++) {
        const Expression *key = join->inner_keys.items[i];
        if (condition->arguments[0] == key || condition->arguments[1] == key) {
            return join->stores_inner && condition->compare.comparison == COMPARE_EQUAL;
        }
    }
    return false;
}

/* The leaves that have a result relation, or that would get one with their first row. */
static void write_targets(PlanWriter *writer, const ModifyPlan *modify, const char *verb)
{
    if (modify->target_scan == NULL || !modify->target->is_partitioned) {
        return;
    }
    List leaves = shown_leaves(writer, modify->target_scan, true);
    list_for_each (const PlanRelation, leaf, &leaves) {
        explain_detail(writer, "%s on %s", verb, name_relation(writer, leaf));
    }
}

static void write_modify(PlanWriter *writer, const Node *node)
{
    static const char *const VERBS[] = {
        [STATEMENT_INSERT] = "Insert",
        [STATEMENT_UPDATE] = "Update",
        [STATEMENT_DELETE] = "Delete",
        [STATEMENT_MERGE] = "Merge",
    };
    const Modify *modify = (const Modify *)node;
    const char *verb = VERBS[modify->plan->kind];
    const char *table = name_relation(writer, modify->plan->target);
    explain_heading(writer, arena_format(writer->arena, "%s on %s", verb, table),
                    (RowCounts){.passes = 1, .rows = modify->returned.count});
    write_targets(writer, modify->plan, verb);
    const OnConflict *clause = modify->plan->on_conflict;
    if (clause != NULL) {
        explain_detail(writer, "Conflict Resolution: %s", clause->updates ? "UPDATE" : "NOTHING");
    }
    if (clause != NULL && clause->where != NULL) {
        explain_detail(writer, "Conflict Filter: %s", explain_expression(writer, clause->where));
    }
    for (int i = 0; i < modify->plan->subplans.count; i++) {
        write_node(writer, node->branches[i]);
    }
}

static void write_join(PlanWriter *writer, const Node *node)
{
    const JoinPlan *join = &node->plan->join;
    List hashed = {0};
    List tested = {0};
    list_for_each (const Expression, condition, &join->conditions) {
        list_append(writer->arena, is_hash_key(join, condition) ? &hashed : &tested, condition);
    }
    explain_heading(writer, title_of_join(join), counts_of(node));
    explain_conditions(writer, "Hash Cond", &hashed);
    explain_conditions(writer, "Join Filter", &tested);
    explain_filter(writer, &node->plan->filter, counts_of(node));
    write_node(writer, node->input);
    if (join->stores_inner) {
        note_definitions(writer, node->inner->plan);
        explain_note_outputs(writer, node->inner->plan);
        explain_heading(writer, hashed.count > 0 ? "Hash" : "Materialize", counts_of(node->inner));
    }
    write_node(writer, node->inner);
}

static void write_node(PlanWriter *writer, const Node *node)
{
    const PlanNode *plan = node->plan;
    backend_check_stack(writer->backend);
    note_definitions(writer, plan);
    explain_note_outputs(writer, plan);
    int indent = writer->indent;
    if ((plan->kind == NODE_PROJECT && plan->filter.count == 0) || plan->kind == NODE_DRAIN) {
        write_node(writer, node->input);
    } else if (plan->kind == NODE_TABLE_SCAN) {
        write_table_scan(writer, node);
    } else if (plan->kind == NODE_MODIFY) {
        write_modify(writer, node);
    } else if (plan->kind == NODE_JOIN) {
        write_join(writer, node);
    } else {
        explain_heading(writer, title_of(writer, plan), counts_of(node));
        write_keys(writer, plan);
        bool is_scan = plan->kind == NODE_FUNCTION_SCAN || plan->kind == NODE_WITH_SCAN;
        writer->own_slot = is_scan ? plan->slot : NO_OWN_SLOT;
        if (plan->kind == NODE_ONE_ROW) {
            explain_conditions(writer, "One-Time Filter", &plan->filter);
        } else {
            explain_filter(writer, &plan->filter, counts_of(node));
        }
        writer->own_slot = NO_OWN_SLOT;
        for (int i = 0; node->branches != NULL && i < plan->branches.count; i++) {
            write_node(writer, node->branches[i]);
        }
        if (node->input != NULL) {
            write_node(writer, node->input);
        }
    }
    writer->indent = indent;
}

static void write_subqueries(PlanWriter *writer)
{
    const Execution *execution = writer->execution;
    for (int i = 0; i < execution->plan->statement->subqueries.count; i++) {
        const Node *node = execution->subqueries[i].node;
        if (node != NULL) {
            writer->indent = 2;
            explain_detail(writer, "%s", explain_subquery_label(writer, i));
            writer->indent = 4;
            write_node(writer, node);
        }
    }
}

void explain_plan(Execution *execution, bool has_run, bool is_verbose, List *lines)
{
    int slot_count = execution->plan->statement->sources.count;
    PlanWriter writer = {
        .execution = execution,
        .backend = execution->backend,
        .plan = execution->plan,
        .arena = execution->arena,
        .lines = lines,
        .has_run = has_run,
        .is_verbose = is_verbose,
        .definitions = ARENA_NEW_ARRAY(execution->arena, const List *, slot_count),
        .aggregates = ARENA_NEW_ARRAY(execution->arena, const List *, slot_count),
        .own_slot = NO_OWN_SLOT,
    };
    choose_aliases(&writer);
    write_node(&writer, execution->root);
    write_subqueries(&writer);
}
