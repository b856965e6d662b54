#include "executor/commands/explain/explain_aliases.h"

#include "planner/plan/survivors.h"

typedef struct AliasUses {
    const char *alias;
    int count;
} AliasUses;

static AliasUses *find_uses(PlanWriter *writer, List *all, const char *alias)
{
    backend_check_interrupts(writer->execution->backend);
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

int explain_count_leaves(PlanWriter *writer, const TableScanPlan *scan)
{
    const List *members = survivors_of_planning(writer->execution->backend, writer->arena, scan);
    int count = 0;
    list_for_each (const PlanRelation, member, members) {
        count += !member->is_partitioned;
    }
    return count;
}

List explain_shown_leaves(PlanWriter *writer, const TableScanPlan *scan, bool with_opened)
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
    bool stands_in =
        explain_count_leaves(writer, scan) == 1 && !is_changed(writer->execution->plan, scan);
    List shown = explain_shown_leaves(writer, scan, true);
    list_for_each (const PlanRelation, leaf, &shown) {
        const char *alias = stands_in ? own : take_name(writer, uses);
        number_map_add(writer->arena, &writer->aliases, leaf->position, (char *)alias);
    }
}

void explain_choose_aliases(PlanWriter *writer)
{
    const Plan *plan = writer->execution->plan;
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
