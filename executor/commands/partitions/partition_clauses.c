#include "executor/commands/partitions/partition_clauses.h"

#include "engine/catalog/computed_keys.h"
#include "executor/commands/common/key_expressions.h"
#include "executor/commands/common/rows.h"
#include "planner/analyze/standalone.h"

#include <strings.h>

static const char *method_name(PartitionMethod method)
{
    if (method == PARTITION_BY_RANGE) {
        return "range";
    }
    return method == PARTITION_BY_LIST ? "list" : "hash";
}

static PartitionMethod read_method(Backend *backend, const char *name)
{
    const PartitionMethod methods[] = {PARTITION_BY_RANGE, PARTITION_BY_LIST, PARTITION_BY_HASH};
    for (int i = 0; i < ARRAY_LENGTH(methods); i++) {
        if (strcasecmp(name, method_name(methods[i])) == 0) {
            return methods[i];
        }
    }
    error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                "unrecognized partitioning strategy \"%s\"", name);
}

PartitionedTableRow partition_clauses_read_key(Backend *backend, Oid table,
                                               const PgQuery__PartitionSpec *clause)
{
    PartitionMethod method = read_method(backend, clause->strategy);
    int count = (int)clause->n_part_params;
    if (count > PARTITION_MAX_KEY_COLUMNS) {
        error_raise(backend, SQLSTATE_TOO_MANY_COLUMNS,
                    "cannot partition using more than %d columns", PARTITION_MAX_KEY_COLUMNS);
    }
    if (method == PARTITION_BY_LIST && count > 1) {
        error_raise(backend, SQLSTATE_INVALID_OBJECT_DEFINITION,
                    "cannot use \"list\" partition strategy with more than one column");
    }
    KeyDraft draft = {backend, rows_class(backend, table), .use = ROW_EXPRESSION_PARTITION_KEY};
    for (int i = 0; i < count; i++) {
        const PgQuery__PartitionElem *element = clause->part_params[i]->partition_elem;
        TypeId type = key_draft_add(&draft, element->name, element->expr);
        key_expressions_check_order(backend, type, element->collation, element->n_collation,
                                    element->opclass, element->n_opclass);
        if (type_element_of(type) != TYPE_INVALID) {
            error_unsupported(backend, "a partition key of type %s", type_name(type));
        }
    }
    return (PartitionedTableRow){
        .table = table,
        .method = method,
        .columns = key_draft_columns(&draft),
        .expressions = key_draft_expressions(&draft),
    };
}

static Value read_value(Backend *backend, const Relation *parent, int key_position,
                        const PgQuery__Node *tree)
{
    const PartitionKey *key = parent->partition_key;
    const char *name = computed_keys_describe(backend, parent, key->columns[key_position],
                                              partition_key_expression(key, key_position));
    return analyze_bound_value(backend, backend->arena, tree,
                               &(NamedType){name, key->types[key_position]});
}

/* The grammar takes MINVALUE and MAXVALUE for the names of columns. */
static RangeEdgeKind edge_kind(const PgQuery__Node *tree)
{
    if (!NODE_IS(tree, COLUMN_REF) || tree->column_ref->n_fields != 1 ||
        !NODE_IS(tree->column_ref->fields[0], STRING)) {
        return RANGE_EDGE_VALUE;
    }
    const char *name = node_string(tree->column_ref->fields[0]);
    if (strcmp(name, "minvalue") == 0) {
        return RANGE_EDGE_MINVALUE;
    }
    return strcmp(name, "maxvalue") == 0 ? RANGE_EDGE_MAXVALUE : RANGE_EDGE_VALUE;
}

static const RangeEdge *read_edge(Backend *backend, const Relation *parent, const char *keyword,
                                  PgQuery__Node *const *trees, size_t count)
{
    if ((int)count != parent->partition_key->column_count) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "%s must specify exactly one value per partitioning column", keyword);
    }
    RangeEdge *edges = ARENA_NEW_ARRAY(backend->arena, RangeEdge, count);
    for (size_t i = 0; i < count; i++) {
        edges[i].kind = edge_kind(trees[i]);
        if (edges[i].kind == RANGE_EDGE_VALUE) {
            edges[i].value = read_value(backend, parent, (int)i, trees[i]);
        }
        if (edges[i].value.is_null) {
            error_raise(backend, SQLSTATE_INVALID_OBJECT_DEFINITION,
                        "cannot specify NULL in range bound");
        }
        if (i > 0 && edges[i - 1].kind != RANGE_EDGE_VALUE && edges[i].kind != edges[i - 1].kind) {
            const char *name = edges[i - 1].kind == RANGE_EDGE_MINVALUE ? "MINVALUE" : "MAXVALUE";
            error_raise_at(backend, node_location(trees[i]), SQLSTATE_DATATYPE_MISMATCH,
                           "every bound following %s must also be %s", name, name);
        }
    }
    return edges;
}

static BoundClause read_list(Backend *backend, const Relation *parent,
                             const PgQuery__PartitionBoundSpec *clause)
{
    Value *values = ARENA_NEW_ARRAY(backend->arena, Value, clause->n_listdatums);
    int count = 0;
    for (size_t i = 0; i < clause->n_listdatums; i++) {
        backend_check_interrupts(backend);
        values[count] = read_value(backend, parent, 0, clause->listdatums[i]);
        int first = 0;
        while (!value_is_identical(values[first], values[count]) && first < count) {
            first++;
        }
        if (first == count) {
            count++;
        }
    }
    return (BoundClause){.values = values, .value_count = count};
}

static BoundClause read_hash(Backend *backend, const PgQuery__PartitionBoundSpec *clause)
{
    if (clause->modulus <= 0) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "modulus for hash partition must be an integer value greater than zero");
    }
    if (clause->remainder >= clause->modulus) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "remainder for hash partition must be less than modulus");
    }
    return (BoundClause){.modulus = clause->modulus, .remainder = clause->remainder};
}

BoundClause partition_clauses_read_bound(Backend *backend, const Relation *parent,
                                         const PgQuery__PartitionBoundSpec *clause)
{
    PartitionMethod method = parent->partition_key->method;
    if (clause->is_default) {
        if (method == PARTITION_BY_HASH) {
            error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                        "a hash-partitioned table may not have a default partition");
        }
        return (BoundClause){.is_default = true};
    }
    if ((PartitionMethod)clause->strategy[0] != method) {
        error_raise_at(backend, clause->location, SQLSTATE_INVALID_TABLE_DEFINITION,
                       "invalid bound specification for a %s partition", method_name(method));
    }
    if (method == PARTITION_BY_LIST) {
        return read_list(backend, parent, clause);
    }
    if (method == PARTITION_BY_HASH) {
        return read_hash(backend, clause);
    }
    BoundClause bound = {0};
    bound.lower = read_edge(backend, parent, "FROM", clause->lowerdatums, clause->n_lowerdatums);
    bound.upper = read_edge(backend, parent, "TO", clause->upperdatums, clause->n_upperdatums);
    return bound;
}
