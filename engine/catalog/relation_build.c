/* relation_build.c: from rows of the system tables to a Relation. In PostgreSQL: relcache.c. */
#include "engine/catalog/relation_build.h"

#include "engine/catalog/catalog.h"
#include "engine/catalog/computed_keys.h"
#include "engine/catalog/shapes.h"
#include "engine/expression/tree.h"

#include <stdlib.h>

typedef struct RelationBuild {
    Backend *backend;
    Arena *scratch;
    Arena *details;
    CatalogScan *scan; /* One snapshot for all the rows. */
    Relation *relation;
    TableShape shape;
    Index *indexes;
} RelationBuild;

static List own_rows(RelationBuild *build, SystemIndex index)
{
    return catalog_scan_list(build->scan, build->scratch, key_oid(index, build->relation->oid));
}

static const void *find_row(RelationBuild *build, SystemIndex index, Oid oid)
{
    return catalog_scan_find(build->scan, build->scratch, key_oid(index, oid));
}

static const int *keep_columns(RelationBuild *build, ColumnList columns)
{
    return arena_copy(build->details, columns.numbers, columns.count * sizeof(int));
}

static const Expression *keep_expression(RelationBuild *build, Value stored)
{
    Arena *arena = build->details;
    return expression_deserialize(build->backend, arena, value_copy(arena, stored));
}

static void read_columns(RelationBuild *build)
{
    List attributes = own_rows(build, ATTRIBUTE_BY_TABLE);
    Column *columns = ARENA_NEW_ARRAY(build->scratch, Column, attributes.count);
    RowLayout *layout = shapes_new_row(build->scratch, attributes.count);
    const Expression **defaults =
        ARENA_NEW_ARRAY(build->scratch, const Expression *, attributes.count);
    list_for_each (const AttributeRow, row, &attributes) {
        assert(row->number < attributes.count);
        columns[row->number] = (Column){
            .name = row->name,
            .type = row->type,
            .is_dropped = row->is_dropped,
            .is_not_null = row->is_not_null && !row->is_dropped,
            .identity = row->is_dropped ? IDENTITY_NONE : row->identity,
        };
        layout->columns[row->number] = (ColumnLayout){
            .type = row->type.id,
            .width = type_width(row->type.id),
            .missing = catalog_unpack_value(row->type.id, row->missing),
        };
        if (columns[row->number].is_not_null) {
            bitset_add(build->scratch, &build->shape.not_null_columns, row->number);
        }
        if (!row->default_value.is_null && !row->is_dropped) {
            defaults[row->number] = keep_expression(build, row->default_value);
        }
    }
    build->shape.columns = columns;
    build->shape.column_count = attributes.count;
    build->relation->heap.layout =
        shapes_share_row(build->backend, build->scratch, build->details, layout);
    build->relation->defaults = defaults;
}

static const KeyLayout *read_index_key(RelationBuild *build, const IndexRow *row)
{
    Backend *backend = build->backend;
    Arena *scratch = build->scratch;
    KeyLayout *key = shapes_new_key(
        scratch, build->relation->heap.layout, row->columns.numbers, row->columns.count,
        computed_keys_prepare(backend, scratch, row->columns, row->expressions), row->is_unique);
    key->predicate = computed_keys_prepare_predicate(backend, scratch, row->predicate);
    key->is_computed |= key->predicate != NULL;

    Bitset read = computed_keys_columns_of_index(backend, scratch, row);
    bitset_add_all(scratch, &build->shape.indexed_columns, &read);

    /* Only a key that a foreign key could reference makes a change conflict with FOR KEY SHARE. */
    if (row->is_unique && !key->is_computed) {
        bitset_add_all(scratch, &build->shape.unique_key_columns, &read);
    }
    return shapes_share_key(backend, scratch, build->details, key);
}

static void read_indexes(RelationBuild *build)
{
    List rows = own_rows(build, INDEX_BY_TABLE);
    build->indexes = ARENA_NEW_ARRAY(build->scratch, Index, rows.count);
    for (int i = 0; i < rows.count; i++) {
        const IndexRow *row = rows.items[i];
        const ClassRow *class = find_row(build, CLASS_BY_OID, row->oid);
        assert(class != NULL);
        build->indexes[i] = (Index){
            .oid = row->oid,
            .is_primary = row->is_primary,
            .is_valid = row->is_valid,
            .tree = {.file = class->file, .key = read_index_key(build, row)},
            .name = class->name,
        };
    }
    build->relation->indexes = build->indexes;
    build->relation->index_count = rows.count;
}

static void add_check(RelationBuild *build, const ConstraintRow *row)
{
    CheckConstraint *check = ARENA_NEW(build->details, CheckConstraint);
    check->name = arena_copy_string(build->details, row->name);
    check->condition = keep_expression(build, row->condition);
    list_append(build->details, &build->relation->checks, check);
}

static void note_key_constraint(RelationBuild *build, const ConstraintRow *row)
{
    for (int i = 0; i < build->relation->index_count; i++) {
        if (build->indexes[i].oid == row->index) {
            build->indexes[i].constraint = row->oid;
        }
    }
}

static uint32_t find_kept_on_delete(const ConstraintRow *row)
{
    ColumnList set = row->columns_set_on_delete;
    uint32_t kept = set.count == 0 ? 0 : UINT32_MAX;
    for (int i = 0; i < set.count; i++) {
        for (int place = 0; place < row->columns.count; place++) {
            if (row->columns.numbers[place] == set.numbers[i]) {
                kept &= ~(1U << place);
            }
        }
    }
    return kept;
}

static void add_foreign_key(RelationBuild *build, const ConstraintRow *row, bool is_referencing)
{
    ForeignKey *key = ARENA_NEW(build->details, ForeignKey);
    *key = (ForeignKey){
        .oid = row->oid,
        .name = arena_copy_string(build->details, row->name),
        .column_count = row->columns.count,
        .own_columns = keep_columns(build, is_referencing ? row->columns : row->referenced_columns),
        .other_table = is_referencing ? row->referenced_table : row->table,
        .other_columns =
            keep_columns(build, is_referencing ? row->referenced_columns : row->columns),
        .on_update = row->on_update,
        .on_delete = row->on_delete,
        .is_match_full = row->is_match_full,
        .is_disabled = is_referencing ? row->is_check_disabled : row->is_action_disabled,
        .kept_on_delete = find_kept_on_delete(row),
    };
    Relation *relation = build->relation;
    List *keys = is_referencing ? &relation->foreign_keys : &relation->referencing_keys;
    list_append(build->details, keys, key);
    relation->has_foreign_keys = true;
}

static int compare_foreign_keys(const void *left, const void *right)
{
    const ForeignKey *left_key = *(const ForeignKey *const *)left;
    const ForeignKey *right_key = *(const ForeignKey *const *)right;
    return (left_key->oid > right_key->oid) - (left_key->oid < right_key->oid);
}

static void read_constraints(RelationBuild *build)
{
    List rows = own_rows(build, CONSTRAINT_BY_TABLE);
    list_for_each (const ConstraintRow, row, &rows) {
        if (row->kind == CONSTRAINT_CHECK) {
            add_check(build, row);
        } else if (row->kind == CONSTRAINT_FOREIGN_KEY && !row->is_referenced_copy) {
            add_foreign_key(build, row, true);
        } else if (row->kind == CONSTRAINT_PRIMARY_KEY || row->kind == CONSTRAINT_UNIQUE) {
            note_key_constraint(build, row);
        }
    }
    build->relation->has_checks = build->relation->checks.count > 0;

    /* PostgreSQL checks keys in the order of their making, which decides who reports an error. */
    List *keys = &build->relation->foreign_keys;
    if (keys->count > 1) {
        qsort(keys->items, keys->count, sizeof(void *), compare_foreign_keys);
    }
}

/* The copies for partitions of a referencing table are left out: their original covers them. */
static void read_referencing_keys(RelationBuild *build)
{
    List rows = own_rows(build, CONSTRAINT_BY_REFERENCED);
    list_for_each (const ConstraintRow, row, &rows) {
        if (row->parent == INVALID_OID || row->is_referenced_copy) {
            add_foreign_key(build, row, false);
        }
    }
}

static void read_triggers(RelationBuild *build)
{
    List rows = own_rows(build, TRIGGER_BY_TABLE);
    list_for_each (const TriggerRow, row, &rows) {
        build->relation->suppresses_redundant_updates |= row->state != TRIGGER_DISABLED;
    }
}

static void read_partitioning(RelationBuild *build, const ClassRow *class)
{
    const InheritsRow *link =
        class->is_partition ? find_row(build, INHERITS_BY_CHILD, class->oid) : NULL;
    build->relation->parent = link == NULL ? INVALID_OID : link->parent;
    build->relation->is_departing = link != NULL && link->is_detach_pending;

    const PartitionedTableRow *row = class->kind == RELATION_PARTITIONED_TABLE
                                         ? find_row(build, PARTITIONED_TABLE_BY_OID, class->oid)
                                         : NULL;
    if (row == NULL) {
        return;
    }
    Type *types = ARENA_NEW_ARRAY(build->details, Type, row->columns.count);
    const Expression **expressions =
        computed_keys_prepare(build->backend, build->details, row->columns, row->expressions);
    int *columns = ARENA_NEW_ARRAY(build->details, int, row->columns.count);
    for (int i = 0; i < row->columns.count; i++) {
        int column = row->columns.numbers[i];
        columns[i] = column == NO_COLUMN ? COMPUTED_KEY_COLUMN : column;
        types[i] = column == NO_COLUMN ? expressions[i]->type : build->shape.columns[column].type;
    }
    PartitionKey *key = ARENA_NEW(build->details, PartitionKey);
    *key = (PartitionKey){
        .method = row->method,
        .column_count = row->columns.count,
        .columns = columns,
        .types = types,
        .expressions = expressions,
    };
    build->relation->partition_key = key;
}

static Relation *start_relation(RelationBuild *build, const ClassRow *class)
{
    if (relation_kind_is_index(class->kind)) {
        relation_raise_wrong_kind(build->backend, class->name, class->kind);
    }
    Relation *relation = ARENA_NEW(build->scratch, Relation);
    *relation = (Relation){
        .oid = class->oid,
        .kind = class->kind,
        .heap.file = class->file,
        .heap.fill_factor = class->fill_factor == 0 ? DEFAULT_FILL_FACTOR : class->fill_factor,
        .is_system_table = class->oid < FIRST_USER_OID,
        .is_temporary = class->persistence == PERSISTENCE_TEMPORARY,
        .name = class->name,
        .schema = class->schema,
        .owner = class->owner,
    };
    return relation;
}

const Relation *relation_build(Backend *backend, Arena *scratch, Oid oid, Arena *details)
{
    RelationBuild build = {
        .backend = backend,
        .scratch = scratch,
        .details = details,
        .scan = catalog_scan_create(backend, scratch),
    };
    const ClassRow *class = find_row(&build, CLASS_BY_OID, oid);
    if (class == NULL) {
        return NULL;
    }
    Relation *relation = start_relation(&build, class);
    build.relation = relation;
    read_columns(&build);
    read_indexes(&build);
    read_constraints(&build);
    read_referencing_keys(&build);
    relation->grants = catalog_scan_list(build.scan, details, key_oid(GRANT_BY_OBJECT, oid));
    read_partitioning(&build, class);
    read_triggers(&build);
    if (class->kind == RELATION_VIEW) {
        relation->view = catalog_scan_find(build.scan, details, key_oid(VIEW_BY_OID, oid));
    }
    relation->shape = shapes_share_table(backend, scratch, details, &build.shape);
    return relation;
}
