#include "engine/catalog/shapes.h"

#include "engine/catalog/caches.h"
#include "engine/expression/tree.h"

#include <uthash.h>

/* Its key is a signature: a letter for the kind of description, then all that is in it. */
typedef struct SharedShape {
    const void *description; /* NULL until its first user has made the copy. */
    Backend *backend;
    Arena *arena; /* Holds all of it, for as long as some relation pins it. */
    UT_hash_handle hh;
} SharedShape;

static size_t row_size(int column_count)
{
    return sizeof(RowLayout) + column_count * sizeof(ColumnLayout);
}

static size_t key_size(int column_count)
{
    return sizeof(KeyLayout) + column_count * sizeof(KeyColumn);
}

RowLayout *shapes_new_row(Arena *arena, int column_count)
{
    RowLayout *layout = arena_allocate_zeroed(arena, row_size(column_count));
    layout->column_count = column_count;
    return layout;
}

KeyLayout *shapes_new_key(Arena *arena, const RowLayout *row, const int *columns, int count,
                          const Expression *const *expressions, bool is_unique)
{
    KeyLayout *key = arena_allocate_zeroed(arena, key_size(count));
    key->is_unique = is_unique;
    key->column_count = count;
    key->is_computed = expressions != NULL;
    for (int i = 0; i < count; i++) {
        const Expression *expression = expressions == NULL ? NULL : expressions[i];
        TypeId type = expression == NULL ? row->columns[columns[i]].type : expression->type.id;
        key->columns[i] = (KeyColumn){
            .column = expression == NULL ? columns[i] : row->column_count + i,
            .type = type,
            .width = type_width(type),
            .comparator = type_comparator(type, type),
            .expression = expression,
        };
    }
    return key;
}

static void sign_number(TextBuffer *signature, int64_t number)
{
    text_buffer_append_bytes(signature, &number, sizeof(number));
}

static void sign_value(TextBuffer *signature, Value value)
{
    sign_number(signature, value.is_null ? -1 : (int64_t)value.length);
    if (value.is_null) {
        return;
    }
    if (value.length > 0) {
        text_buffer_append_bytes(signature, value.bytes, value.length);
    } else {
        sign_number(signature, value.integer);
    }
}

static void forget(void *resource)
{
    SharedShape *shape = resource;
    HASH_DEL(shape->backend->catalog->shapes, shape);
}

static SharedShape *find_or_add(Backend *backend, Arena *owner, const TextBuffer *signature)
{
    SharedShape *shape;
    HASH_FIND(hh, backend->catalog->shapes, signature->data, signature->length, shape);
    if (shape == NULL) {
        Arena *arena = arena_create_child(signature->arena);
        const char *key = arena_copy(arena, signature->data, signature->length);
        shape = ARENA_NEW(arena, SharedShape);
        *shape = (SharedShape){.backend = backend, .arena = arena};
        arena_on_reset(arena, forget, shape);
        HASH_ADD_KEYPTR(hh, backend->catalog->shapes, key, signature->length, shape);
    }
    arena_pin(shape->arena, owner);
    return shape;
}

static TableShape *copy_table(Arena *arena, const TableShape *shape)
{
    Column *columns = ARENA_NEW_ARRAY(arena, Column, shape->column_count);
    for (int i = 0; i < shape->column_count; i++) {
        columns[i] = shape->columns[i];
        columns[i].name = arena_copy_string(arena, columns[i].name);
    }
    TableShape *copy = ARENA_NEW(arena, TableShape);
    copy->column_count = shape->column_count;
    copy->columns = columns;
    bitset_add_all(arena, &copy->not_null_columns, &shape->not_null_columns);
    bitset_add_all(arena, &copy->indexed_columns, &shape->indexed_columns);
    bitset_add_all(arena, &copy->unique_key_columns, &shape->unique_key_columns);
    return copy;
}

const TableShape *shapes_share_table(Backend *backend, Arena *scratch, Arena *owner,
                                     const TableShape *shape)
{
    TextBuffer signature = text_buffer(scratch);
    sign_number(&signature, 't');
    for (int i = 0; i < shape->column_count; i++) {
        const Column *column = &shape->columns[i];
        sign_value(&signature, value_from_string(column->name));
        sign_number(&signature, column->type.id);
        sign_number(&signature, column->type.modifier);
        char marks[] = {
            (char)column->identity,
            (char)column->is_dropped,
            (char)column->is_not_null,
            (char)bitset_contains(&shape->indexed_columns, i),
            (char)bitset_contains(&shape->unique_key_columns, i),
        };
        text_buffer_append_bytes(&signature, marks, sizeof(marks));
    }
    SharedShape *shared = find_or_add(backend, owner, &signature);
    if (shared->description == NULL) {
        shared->description = copy_table(shared->arena, shape);
    }
    return shared->description;
}

const RowLayout *shapes_share_row(Backend *backend, Arena *scratch, Arena *owner,
                                  const RowLayout *layout)
{
    TextBuffer signature = text_buffer(scratch);
    sign_number(&signature, 'r');
    for (int i = 0; i < layout->column_count; i++) {
        sign_number(&signature, layout->columns[i].type);
        sign_value(&signature, layout->columns[i].missing);
    }
    SharedShape *shared = find_or_add(backend, owner, &signature);
    if (shared->description == NULL) {
        RowLayout *copy = arena_copy(shared->arena, layout, row_size(layout->column_count));
        for (int i = 0; i < copy->column_count; i++) {
            copy->columns[i].missing = value_copy(shared->arena, copy->columns[i].missing);
        }
        shared->description = copy;
    }
    return shared->description;
}

static void sign_expression(Backend *backend, TextBuffer *signature, const Expression *expression)
{
    sign_value(signature, expression == NULL
                              ? value_null()
                              : expression_serialize(backend, signature->arena, expression));
}

static const Expression *copy_expression(Arena *arena, const Expression *expression)
{
    return expression == NULL ? NULL : expression_relocate(arena, expression, 0, NULL);
}

const KeyLayout *shapes_share_key(Backend *backend, Arena *scratch, Arena *owner,
                                  const KeyLayout *key)
{
    TextBuffer signature = text_buffer(scratch);
    sign_number(&signature, key->is_unique ? 'u' : 'k');
    for (int i = 0; i < key->column_count; i++) {
        sign_number(&signature, key->columns[i].column);
        sign_number(&signature, key->columns[i].type);
        sign_expression(backend, &signature, key->columns[i].expression);
    }
    sign_expression(backend, &signature, key->predicate);
    SharedShape *shared = find_or_add(backend, owner, &signature);
    if (shared->description == NULL) {
        KeyLayout *copy = arena_copy(shared->arena, key, key_size(key->column_count));
        copy->predicate = copy_expression(shared->arena, key->predicate);
        for (int i = 0; i < copy->column_count; i++) {
            copy->columns[i].expression =
                copy_expression(shared->arena, key->columns[i].expression);
        }
        shared->description = copy;
    }
    return shared->description;
}
