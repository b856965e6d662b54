/*
 * material.c: runs a FROM item that reads no outer row only once, however often it is scanned, and
 * only as far as some pass needs. Otherwise one that locks rows under a LIMIT would lock more with
 * each pass. In PostgreSQL: nodeMaterial.c.
 */
#include "executor/nodes/node.h"
#include "executor/nodes/saved_row.h"

/* Subplans for different leaves each start a node for the same plan, and those share its rows. */
typedef struct KeptRows {
    const PlanNode *plan;
    Node *producer;
    bool is_complete;
    List rows; /* SavedRow */
} KeptRows;

typedef struct Material {
    Node node;
    KeptRows *kept;
    int next;
} Material;

static void start_material(Node *node)
{
    Material *material = (Material *)node;
    Execution *execution = node->execution;
    list_for_each (KeptRows, kept, &execution->kept_rows) {
        if (kept->plan == node->plan) {
            material->kept = kept;
            return;
        }
    }
    material->kept = ARENA_NEW(execution->arena, KeptRows);
    material->kept->plan = node->plan;
    list_append(execution->arena, &execution->kept_rows, material->kept);
}

static void rewind_material(Node *node)
{
    ((Material *)node)->next = 0;
}

static void keep_one_more(Node *node, KeptRows *kept)
{
    Execution *execution = node->execution;
    if (kept->producer == NULL) {
        kept->producer = node->input;
        node_rewind(kept->producer);
    }
    kept->is_complete = !node_next(kept->producer);
    if (!kept->is_complete) {
        list_append(execution->arena, &kept->rows,
                    saved_row_create(execution, execution->arena, &node->plan->slots));
    }
}

static bool next_material(Node *node)
{
    Material *material = (Material *)node;
    KeptRows *kept = material->kept;
    if (material->next == kept->rows.count && !kept->is_complete) {
        keep_one_more(node, kept);
    }
    if (material->next == kept->rows.count) {
        return false;
    }
    saved_row_restore(node->execution, kept->rows.items[material->next++], &node->plan->slots);
    return true;
}

const NodeMethods MATERIAL_METHODS = {.size = sizeof(Material),
                                      .start = start_material,
                                      .rewind = rewind_material,
                                      .next = next_material,
                                      .rewinds_input = true};
