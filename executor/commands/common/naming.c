#include "executor/commands/common/naming.h"

#include "executor/commands/common/reporting.h"
#include "executor/commands/common/rows.h"

/* Up to here every number is tried, as PostgreSQL does. Beyond it that would be quadratic. */
enum {
    NUMBERS_TRIED_IN_TURN = 16
};

typedef struct NameParts {
    const char *first;
    const char *second; /* May be empty, and so may the label. */
    const char *label;
} NameParts;

static int whole_characters(const char *text, int length)
{
    while (length > 0 && ((unsigned char)text[length] & 0xC0) == 0x80) {
        length--;
    }
    return length;
}

/* Shortens the longer of the two names until all fits. In PostgreSQL: makeObjectName. */
static const char *join_parts(Arena *arena, const NameParts *parts, int number)
{
    const char *ending = number == 0 ? arena_format(arena, "_%s", parts->label)
                                     : arena_format(arena, "_%s%d", parts->label, number);
    const char *separator = parts->second[0] == '\0' ? "" : "_";
    int room = NAME_SIZE - 1 - (int)strlen(ending) - (int)strlen(separator);
    int first = (int)strlen(parts->first);
    int second = (int)strlen(parts->second);
    while (first + second > room) {
        if (first > second) {
            first--;
        } else {
            second--;
        }
    }
    return arena_format(arena, "%.*s%s%.*s%s", whole_characters(parts->first, first), parts->first,
                        separator, whole_characters(parts->second, second), parts->second, ending);
}

static bool is_taken(Backend *backend, Oid schema, const char *name, unsigned uses)
{
    if ((uses & NAME_OF_RELATION) != 0 && rows_find_class(backend, schema, name) != NULL) {
        return true;
    }
    CatalogKey key = key_oid_name(CONSTRAINT_BY_SCHEMA, schema, name);
    return (uses & NAME_OF_CONSTRAINT) != 0 && catalog_find(backend, backend->arena, key) != NULL;
}

/* Finds a free number just after a taken one, by doubling and then halving. */
static int choose_number(Backend *backend, Oid schema, const NameParts *parts, int first_number,
                         unsigned uses)
{
    int taken = first_number - 1;
    int untaken = first_number;
    while (is_taken(backend, schema, join_parts(backend->arena, parts, untaken), uses)) {
        taken = untaken;
        untaken = untaken < NUMBERS_TRIED_IN_TURN ? untaken + 1 : untaken * 2;
    }
    while (untaken - taken > 1) {
        int middle = taken + (untaken - taken) / 2;
        if (is_taken(backend, schema, join_parts(backend->arena, parts, middle), uses)) {
            taken = middle;
        } else {
            untaken = middle;
        }
    }
    return untaken;
}

const char *naming_choose(Backend *backend, const ClassRow *table, ColumnList columns,
                          const char *label, unsigned uses)
{
    List names = {0};
    for (int i = 0; i < columns.count; i++) {
        list_append(backend->arena, &names,
                    rows_column(backend, table->oid, columns.numbers[i])->name);
    }
    return naming_choose_from_words(backend, table, &names, label, uses);
}

const char *naming_choose_from_words(Backend *backend, const ClassRow *table, const List *words,
                                     const char *label, unsigned uses)
{
    TextBuffer names = text_buffer(backend->arena);
    list_for_each (const char, word, words) {
        text_buffer_format(&names, "%s%s", names.length == 0 ? "" : "_", word);
    }
    NameParts parts = {table->name, names.data, label};
    return join_parts(backend->arena, &parts,
                      choose_number(backend, table->schema, &parts, 0, uses));
}

const char *naming_choose_for_copy(Backend *backend, const ClassRow *table, const char *original,
                                   int *last_number)
{
    if (rows_find_constraint(backend, table->oid, original) == NULL) {
        return original;
    }
    NameParts parts = {original, "", ""};
    *last_number =
        choose_number(backend, table->schema, &parts, *last_number + 1, NAME_OF_CONSTRAINT);
    return join_parts(backend->arena, &parts, *last_number);
}

void naming_check_constraint(Backend *backend, const ClassRow *table, const char *name)
{
    if (rows_find_constraint(backend, table->oid, name) != NULL) {
        error_raise(backend, SQLSTATE_DUPLICATE_OBJECT,
                    "constraint \"%s\" for relation \"%s\" already exists", name, table->name);
    }
}

bool naming_is_free(Backend *backend, Oid schema, const char *name, bool may_skip)
{
    if (rows_find_class(backend, schema, name) == NULL) {
        return true;
    }
    report_duplicate(backend, may_skip, SQLSTATE_DUPLICATE_TABLE, "relation \"%s\" already exists",
                     name);
    return false;
}

bool naming_schema_is_free(Backend *backend, const char *name, bool may_skip)
{
    if (strncmp(name, "pg_", strlen("pg_")) == 0) {
        report_error(backend, SQLSTATE_RESERVED_NAME,
                     "The prefix \"pg_\" is reserved for system schemas.", NULL,
                     "unacceptable schema name \"%s\"", name);
    }
    if (catalog_find(backend, backend->arena, key_name(NAMESPACE_BY_NAME, name)) == NULL) {
        return true;
    }
    report_duplicate(backend, may_skip, SQLSTATE_DUPLICATE_SCHEMA, "schema \"%s\" already exists",
                     name);
    return false;
}
