/* sources.c: the nodes that make rows without reading a table. */
#include "executor/nodes/node.h"

/* A node that goes through something by number. */
typedef struct Counting {
    Node node;
    int next;
    Value *values;
} Counting;

static void rewind_counting(Node *node)
{
    ((Counting *)node)->next = 0;
}

static bool next_one_row(Node *node)
{
    return ((Counting *)node)->next++ == 0;
}

const NodeMethods ONE_ROW_METHODS = {
    .size = sizeof(Counting), .rewind = rewind_counting, .next = next_one_row};

static void start_values(Node *node)
{
    ((Counting *)node)->values = node_create_row(node);
}

static bool next_values(Node *node)
{
    Counting *scan = (Counting *)node;
    if (scan->next == node->plan->rows.count) {
        return false;
    }
    const Expression **row = node->plan->rows.items[scan->next++];
    for (int i = 0; i < node->execution->plan->slot_widths[node->plan->slot]; i++) {
        scan->values[i] = node_evaluate(node, row[i]);
    }
    node->execution->slots[node->plan->slot] = scan->values;
    return true;
}

const NodeMethods VALUES_METHODS = {.size = sizeof(Counting),
                                    .start = start_values,
                                    .rewind = rewind_counting,
                                    .next = next_values};

typedef struct FunctionScan {
    Node node;
    void *state; /* NULL if a NULL argument leaves no rows. */
    Value *values;
    Value *ordinality; /* The slot's last column, if that is none of the function's. */
} FunctionScan;

/* Any other expression in FROM gives one row. */
static const TableFunctionMethods *table_methods(const Expression *call)
{
    return call->kind == EXPRESSION_FUNCTION ? call->function->table : NULL;
}

static void start_function_scan(Node *node)
{
    FunctionScan *scan = (FunctionScan *)node;
    const Expression *call = node->plan->call;
    int width = node->execution->plan->slot_widths[node->plan->slot];
    scan->values = node_create_row(node);
    bool counts = table_methods(call) != NULL && width > function_column_count(call);
    scan->ordinality = counts ? &scan->values[width - 1] : NULL;
}

static void rewind_function_scan(Node *node)
{
    FunctionScan *scan = (FunctionScan *)node;
    const Expression *call = node->plan->call;
    scan->state = scan;
    if (scan->ordinality != NULL) {
        *scan->ordinality = value_from_integer(0);
    }
    if (table_methods(call) == NULL) {
        return;
    }

    Value *arguments = ARENA_NEW_ARRAY(node->pass_arena, Value, call->argument_count);
    for (int i = 0; i < call->argument_count; i++) {
        arguments[i] = node_evaluate_for_pass(node, call->arguments[i]);
        if (arguments[i].is_null && !call->function->accepts_null) {
            scan->state = NULL;
            return;
        }
    }
    FunctionCall details = {node->execution->backend, node->pass_arena, call, arguments,
                            call->argument_count};
    scan->state = table_methods(call)->start(&details);
}

static bool next_function_scan(Node *node)
{
    FunctionScan *scan = (FunctionScan *)node;
    const TableFunctionMethods *methods = table_methods(node->plan->call);
    node->execution->slots[node->plan->slot] = scan->values;
    if (scan->state == NULL) {
        return false;
    }
    if (scan->ordinality != NULL) {
        scan->ordinality->integer++;
    }
    if (methods != NULL) {
        return methods->next(scan->state, scan->values);
    }
    scan->values[0] = node_evaluate(node, node->plan->call);
    scan->state = NULL;
    return true;
}

const NodeMethods FUNCTION_SCAN_METHODS = {.size = sizeof(FunctionScan),
                                           .start = start_function_scan,
                                           .rewind = rewind_function_scan,
                                           .next = next_function_scan};
