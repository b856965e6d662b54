/* system_schema.h: the columns and indexes of the system tables, and rows to structs and back. */
#pragma once

#include "engine/catalog/system_tables.h"

/* How a struct's field is kept, and as what SQL sees it. */
typedef enum FieldKind {
    FIELD_OID,
    FIELD_INTEGER,
    FIELD_BIGINT,
    FIELD_BOOLEAN,
    FIELD_LETTER, /* An enum, as text of one letter, or of none for 0. */
    FIELD_TEXT,
    FIELD_COLUMN, /* A column's number, counted from 1 as a smallint. */
    FIELD_COLUMN_LIST,
    FIELD_BYTES, /* A Value. */
} FieldKind;

typedef struct Field {
    const char *name;
    FieldKind kind;
    size_t offset;
} Field;

enum {
    SYSTEM_MAX_FIELDS = 24
};

typedef struct TableSchema {
    const char *name;
    Oid oid;
    size_t row_size;
    Field fields[SYSTEM_MAX_FIELDS]; /* Up to the first that has no name. */
} TableSchema;

typedef struct IndexSchema {
    const char *name;
    SystemTable table;
    bool is_unique;
    const char *columns[CATALOG_MAX_KEY_COLUMNS];
} IndexSchema;

extern const TableSchema SYSTEM_TABLES[SYSTEM_TABLE_COUNT];
extern const IndexSchema SYSTEM_INDEXES[SYSTEM_INDEX_COUNT];

/* The system tables' files and layouts never change, so reading them needs no cache. */
typedef struct SharedCatalog {
    Heap heaps[SYSTEM_TABLE_COUNT];
    Btree trees[SYSTEM_INDEX_COUNT];
} SharedCatalog;

TypeId system_field_type(const Field *field);

/* From a struct to column values, which borrow from it and from `arena`. */
void system_row_encode(Arena *arena, SystemTable table, const void *row, Value *values);

/* From column values to a new struct, wholly in `arena`. */
void *system_row_decode(Arena *arena, SystemTable table, const Value *values, RowId row_id);
