#include "executor/write/row_checks.h"

#include "engine/catalog/computed_keys.h"
#include "engine/catalog/names.h"
#include "engine/catalog/privileges.h"

/* The names and the values of some columns, as an error's detail shows them. */
typedef struct RowText {
    Backend *backend;
    TextBuffer names;
    TextBuffer values;
} RowText;

static RowText start_row_text(const RowWriter *writer)
{
    Backend *backend = writer->context->backend;
    return (RowText){backend, text_buffer(backend->arena), text_buffer(backend->arena)};
}

static void add_column(RowText *text, const char *name, TypeId type, Value value)
{
    const char *separator = text->names.length == 0 ? "" : ", ";
    text_buffer_format(&text->names, "%s%s", separator, name);
    text_buffer_append(&text->values, separator);
    if (value.is_null) {
        text_buffer_append(&text->values, "null");
    } else {
        type_write_text(text->backend, type, value, &text->values);
    }
}

static ErrorSubject about(const RowWriter *writer, const Relation *table, const char *column,
                          const char *constraint)
{
    return names_error_subject(writer->context->backend, table->schema, table->name, column,
                               constraint);
}

/* The detail shows stored values, so only a role that may read the table gets it. */
_Noreturn static void raise_violation(const RowWriter *writer, const char *sqlstate,
                                      ErrorSubject subject, const char *message, const char *detail)
{
    Backend *backend = writer->context->backend;
    bool may_read = (privileges_held(backend, writer->table, NO_COLUMN) & PRIVILEGE_SELECT) != 0;
    ErrorReport report = {
        .sqlstate = sqlstate,
        .message = message,
        .detail = may_read ? detail : NULL,
        .subject = subject,
    };
    error_raise_report(backend, &report);
}

_Noreturn static void raise_failing_row(const RowWriter *writer, const char *sqlstate,
                                        ErrorSubject subject, const char *message,
                                        const Value *values)
{
    RowText text = start_row_text(writer);
    const TableShape *shape = writer->table->shape;
    for (int i = 0; i < shape->column_count; i++) {
        if (!shape->columns[i].is_dropped) {
            add_column(&text, shape->columns[i].name, shape->columns[i].type.id, values[i]);
        }
    }
    raise_violation(
        writer, sqlstate, subject, message,
        arena_format(text.backend->arena, "Failing row contains (%s).", text.values.data));
}

static void check_not_null(const ResultRelation *result, const NewRow *row)
{
    const TableShape *shape = result->leaf->shape;
    const Bitset *required = &shape->not_null_columns;
    for (int i = bitset_next(required, -1); i >= 0; i = bitset_next(required, i)) {
        if (UNLIKELY(row->leaf_values[i].is_null)) {
            const char *message = arena_format(
                result->writer->context->row_arena,
                "null value in column \"%s\" of relation \"%s\" violates not-null constraint",
                shape->columns[i].name, result->leaf->name);
            raise_failing_row(result->writer, SQLSTATE_NOT_NULL_VIOLATION,
                              about(result->writer, result->leaf, shape->columns[i].name, NULL),
                              message, row->values);
        }
    }
}

static void check_conditions(const ResultRelation *result, const NewRow *row)
{
    const WriteContext *context = result->writer->context;
    const Value *slot = row->leaf_values;
    Evaluation evaluation = {
        .backend = context->backend,
        .arena = context->row_arena,
        .slots = &slot,
    };
    list_for_each (const CheckConstraint, check, &result->leaf->checks) {
        Value holds = expression_evaluate(check->condition, &evaluation);
        if (!holds.is_null && !value_is_true(holds)) {
            const char *message = arena_format(
                evaluation.arena, "new row for relation \"%s\" violates check constraint \"%s\"",
                result->leaf->name, check->name);
            raise_failing_row(result->writer, SQLSTATE_CHECK_VIOLATION,
                              about(result->writer, result->leaf, NULL, check->name), message,
                              row->values);
        }
    }
}

void row_checks_apply(const ResultRelation *result, const NewRow *row)
{
    check_not_null(result, row);
    if (result->leaf->has_checks) {
        check_conditions(result, row);
    }
}

void row_checks_raise_outside_partition(const RowWriter *writer, const Relation *partition,
                                        const Value *values)
{
    const char *message =
        arena_format(writer->context->row_arena,
                     "new row for relation \"%s\" violates partition constraint", partition->name);
    raise_failing_row(writer, SQLSTATE_CHECK_VIOLATION, about(writer, partition, NULL, NULL),
                      message, values);
}

void row_checks_raise_no_partition(const RowWriter *writer, const Relation *parent,
                                   const Value *key_values)
{
    RowText text = start_row_text(writer);
    const PartitionKey *key = parent->partition_key;
    for (int i = 0; i < key->column_count; i++) {
        const char *name = computed_keys_describe(text.backend, parent, key->columns[i],
                                                  partition_key_expression(key, i));
        add_column(&text, name, key->types[i].id, key_values[i]);
    }
    Arena *arena = text.backend->arena;
    raise_violation(
        writer, SQLSTATE_CHECK_VIOLATION, about(writer, parent, NULL, NULL),
        arena_format(arena, "no partition of relation \"%s\" found for row", parent->name),
        arena_format(arena, "Partition key of the failing row contains (%s) = (%s).",
                     text.names.data, text.values.data));
}

void row_checks_raise_duplicate(const ResultRelation *result, const Index *index,
                                const Value *leaf_values)
{
    RowText text = start_row_text(result->writer);
    const KeyLayout *key = index->tree.key;
    Arena *arena = text.backend->arena;
    const Value *row =
        index_row_from_values(text.backend, arena, &result->leaf->heap, key, leaf_values);
    for (int i = 0; i < key->column_count; i++) {
        const KeyColumn *part = &key->columns[i];
        const char *name =
            computed_keys_describe(text.backend, result->leaf, part->column, part->expression);
        add_column(&text, name, part->type, row[part->column]);
    }
    raise_violation(
        result->writer, SQLSTATE_UNIQUE_VIOLATION,
        about(result->writer, result->leaf, NULL, index->name),
        arena_format(arena, "duplicate key value violates unique constraint \"%s\"", index->name),
        arena_format(arena, "Key (%s)=(%s) already exists.", text.names.data, text.values.data));
}

void row_checks_raise_outside_view(const RowWriter *writer, const char *view, const Value *values)
{
    const char *message = arena_format(writer->context->backend->arena,
                                       "new row violates check option for view \"%s\"", view);
    raise_failing_row(writer, SQLSTATE_WITH_CHECK_OPTION_VIOLATION, (ErrorSubject){0}, message,
                      values);
}
