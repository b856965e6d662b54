#include "executor/commands/explain/explain_aliases.h"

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

static void name_leaves(PlanWriter *writer, int root, AliasUses *uses)
{
    const Plan *plan = writer->execution->plan;
    int end = plan_subtree_end(plan, root);
    int leaf_count = 0;
    for (int position = root + 1; position < end; position++) {
        leaf_count += !plan->relations[position].is_partitioned;
    }
    bool stands_in = leaf_count == 1 && (plan->modify == NULL || plan->modify->target != root);
    for (int position = root + 1; position < end; position++) {
        if (!plan->relations[position].is_partitioned &&
            run_table_get(&writer->execution->open_relations, position) != NULL) {
            writer->aliases[position] = stands_in ? writer->aliases[root] : take_name(writer, uses);
        }
    }
}

void explain_choose_aliases(PlanWriter *writer)
{
    const Plan *plan = writer->execution->plan;
    const List *sources = &plan->statement->sources;
    writer->aliases = ARENA_NEW_ARRAY(writer->arena, const char *, plan->relation_count);
    writer->qualifiers = ARENA_NEW_ARRAY(writer->arena, const char *, sources->count);
    List all = {0};
    list_for_each (const Source, source, sources) {
        if (source->kind == SOURCE_TABLE) {
            writer->qualifiers[source->slot] =
                take_name(writer, find_uses(writer, &all, source->alias));
        }
    }
    for (int i = 0; i < plan->named.count; i++) {
        int root = plan->named.items[i];
        const Source *source = plan_source(plan, plan->relations[root].slot);
        writer->aliases[root] = writer->qualifiers[source->slot];
        if (plan->relations[root].is_partitioned) {
            name_leaves(writer, root, find_uses(writer, &all, source->alias));
        }
    }
}
