/*
 * oid_spacing.c: passes over the OIDs of the objects that PostgreSQL creates with a table, and we
 * do not. A lock's fast-path group is chosen by OID, so the distance between leaves decides how
 * many groups they can use: an odd one reaches all, 6 reaches half, and 4 a quarter.
 */
#include "executor/commands/tables/oid_spacing.h"

#include "executor/commands/common/rows.h"

enum {
    ROW_TYPE_OIDS = 2,      /* The row type and its array type. */
    TOAST_OIDS = 2,         /* The TOAST table and its index. */
    TOAST_THRESHOLD = 2000, /* About the longest row that needs none. */
    BYTES_PER_CHARACTER = 4,
    MODIFIER_HEADER = 4,
};

/* A value with no bound counts as too long by itself. */
static int64_t longest_value(Type type)
{
    if (type_wire_length(type.id) > 0) {
        return type_wire_length(type.id);
    }
    if (type.modifier == NO_MODIFIER || type_category(type.id) == CATEGORY_ARRAY) {
        return TOAST_THRESHOLD + 1;
    }
    int64_t limit = type.modifier - MODIFIER_HEADER;
    return type.id == TYPE_NUMERIC ? (limit >> 16) / 2 : limit * BYTES_PER_CHARACTER;
}

void oid_spacing_follow_table(Backend *backend, const ClassRow *table)
{
    int unused = ROW_TYPE_OIDS;
    int64_t longest_row = 0;
    List columns = rows_list(backend, ATTRIBUTE_BY_TABLE, table->oid);
    list_for_each (const AttributeRow, column, &columns) {
        longest_row += longest_value(column->type);
        if (!column->default_value.is_null && column->identity == IDENTITY_NONE) {
            unused++;
        }
    }
    if (table->kind == RELATION_TABLE && longest_row > TOAST_THRESHOLD) {
        unused += TOAST_OIDS;
    }
    for (int i = 0; i < unused; i++) {
        catalog_new_oid(backend);
    }
}
