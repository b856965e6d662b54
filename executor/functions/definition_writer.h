/* definition_writer.h: prints one table's columns, and the expressions that are stored with it. */
#pragma once

#include "engine/catalog/catalog.h"
#include "engine/catalog/relation.h"
#include "executor/functions/function_groups.h"

/* Two rows of a table of functions: one without a last argument `pretty`, and one with it. */
// clang-format off
#define PLAIN_OR_PRETTY(name, function, ...)                                                       \
    {name, TYPE_TEXT, {__VA_ARGS__}, STABLE(function)},                                            \
    {name, TYPE_TEXT, {__VA_ARGS__, TYPE_BOOL}, STABLE(function)}
// clang-format on

typedef struct DefinitionWriter {
    Backend *backend;
    Arena *arena;
    const ClassRow *table;
    List columns;   /* AttributeRow, by number. */
    bool is_pretty; /* With no needless brackets, and no needless schema. */
    TextBuffer output;
} DefinitionWriter;

/* The table, locked so that its definition holds still. NULL if it is gone, or is an index. */
const Relation *definition_open_table(const FunctionCall *call, Oid oid);

/*
 * NULL if the table has gone. It takes no lock, since pg_indexes asks about every table. The text
 * is pretty if the function's last argument is a Boolean and true, as for all of pg_get_*.
 */
DefinitionWriter *definition_writer_create(const FunctionCall *call, Oid table);

void definition_write(DefinitionWriter *writer, const char *text);
void definition_write_table_name(DefinitionWriter *writer);
void definition_write_expression(DefinitionWriter *writer, const Expression *tree);
void definition_write_stored(DefinitionWriter *writer, Value stored);

/* The parts of a key as Expression: each is a column, or the next of `expressions`. */
List definition_key(const DefinitionWriter *writer, ColumnList columns, Value expressions);

/* One such part, and all of them in brackets. */
void definition_write_key_part(DefinitionWriter *writer, const Expression *part);
void definition_write_key(DefinitionWriter *writer, ColumnList columns, Value expressions);

Value definition_finish(const DefinitionWriter *writer);
