#include "executor/commands/common/relation_ddl.h"

#include "engine/catalog/privileges.h"
#include "engine/storage/storage.h"
#include "engine/transaction/transaction.h"
#include "executor/commands/common/naming.h"
#include "executor/commands/common/reporting.h"
#include "executor/commands/common/rows.h"
#include "executor/commands/common/target.h"

#include <stdlib.h>

enum {
    LOWEST_FILL_FACTOR = 10,
    HIGHEST_FILL_FACTOR = 100,
};

ClassRow *relation_ddl_propose(Backend *backend, const PgQuery__RangeVar *name, RelationKind kind,
                               bool may_skip)
{
    Persistence persistence = (Persistence)name->relpersistence[0];
    if (persistence == PERSISTENCE_UNLOGGED && kind == RELATION_PARTITIONED_TABLE) {
        error_raise(backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "partitioned tables cannot be unlogged");
    }
    RelationName full_name = target_name(backend, name);
    Oid schema = schema_for_creation(backend, &full_name, &persistence);
    if (may_skip && !naming_is_free(backend, schema, name->relname, true)) {
        return NULL;
    }
    target_hold_role(backend, backend->settings.role);
    if (persistence == PERSISTENCE_UNLOGGED && storage_has_log(backend)) {
        error_notice(backend, "UNLOGGED has no effect: \"%s\" is logged", name->relname);
    }

    ClassRow home = {.schema = schema, .owner = backend->settings.role, .persistence = persistence};
    return relation_ddl_propose_beside(backend, &home, name->relname, kind);
}

ClassRow *relation_ddl_propose_beside(Backend *backend, const ClassRow *table, const char *name,
                                      RelationKind kind)
{
    ClassRow *relation = ARENA_NEW(backend->arena, ClassRow);
    *relation = (ClassRow){
        .name = name,
        .schema = table->schema,
        .owner = table->owner,
        .kind = kind,
        .persistence = table->persistence,
    };
    return relation;
}

void relation_ddl_create(Backend *backend, ClassRow *relation)
{
    naming_is_free(backend, relation->schema, relation->name, false);
    relation->oid = catalog_new_oid(backend);
    lock_relation(backend, relation->oid, LOCK_ACCESS_EXCLUSIVE);
    if (relation->kind != RELATION_PARTITIONED_TABLE &&
        relation->kind != RELATION_PARTITIONED_INDEX && relation->kind != RELATION_VIEW) {
        relation->file = transaction_create_file(backend, ANY_FILE);
    }
    catalog_insert(backend, PG_CLASS, relation);
}

ClassRow *relation_ddl_reserve_row(Backend *backend, Oid index)
{
    lock_object(backend, index, LOCK_EXCLUSIVE);
    return rows_class(backend, index);
}

void relation_ddl_replace_file(Backend *backend, ClassRow *relation)
{
    assert(lock_is_held(backend, relation->oid));
    transaction_drop_file_at_commit(backend, relation->file);
    relation->file = transaction_create_file(backend, ANY_FILE);
    catalog_update(backend, PG_CLASS, relation);
}

void relation_ddl_replace_files(Backend *backend, Oid table)
{
    ClassRow *relation = rows_class(backend, table);
    if (relation->kind == RELATION_PARTITIONED_TABLE) {
        return;
    }
    relation_ddl_replace_file(backend, relation);
    List indexes = rows_list(backend, INDEX_BY_TABLE, table);
    list_for_each (const IndexRow, index, &indexes) {
        relation_ddl_replace_file(backend,
                                  rows_lock_class(backend, index->oid, LOCK_ACCESS_EXCLUSIVE));
    }
}

static int read_fill_factor(Backend *backend, const PgQuery__DefElem *option)
{
    const char *text = option->arg == NULL ? "true" : node_option_string(backend, option);
    char *end = NULL;
    long percentage = strtol(text, &end, 10);
    if (end == text || *end != '\0') {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "invalid value for integer option \"fillfactor\": %s", text);
    }
    if (percentage < LOWEST_FILL_FACTOR || percentage > HIGHEST_FILL_FACTOR) {
        report_error(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                     "Valid values are between \"10\" and \"100\".", NULL,
                     "value %s out of bounds for option \"fillfactor\"", text);
    }
    return (int)percentage;
}

/* There is no autovacuum, out-of-line storage or parallel scan to tune, and no table has OIDs. */
static bool changes_nothing(Backend *backend, const PgQuery__DefElem *option)
{
    static const char *const TUNING[] = {"deduplicate_items",    "log_autovacuum_min_duration",
                                         "parallel_workers",     "toast_tuple_target",
                                         "vacuum_index_cleanup", "vacuum_truncate"};
    if (strcmp(option->defname, "oids") == 0) {
        return !node_option_boolean(backend, option);
    }
    return strncmp(option->defname, "autovacuum_", strlen("autovacuum_")) == 0 ||
           name_is_among(option->defname, TUNING, ARRAY_LENGTH(TUNING));
}

void relation_ddl_read_options(Backend *backend, ClassRow *relation, PgQuery__Node *const *options,
                               size_t count, bool is_reset)
{
    if (count > 0 && !is_reset && relation->kind == RELATION_PARTITIONED_TABLE) {
        report_error(backend, SQLSTATE_WRONG_OBJECT_TYPE, NULL,
                     "Specify storage parameters for its leaf partitions instead.",
                     "cannot specify storage parameters for a partitioned table");
    }
    for (size_t i = 0; i < count; i++) {
        const PgQuery__DefElem *option = options[i]->def_elem;
        bool is_own = option->defnamespace[0] == '\0';
        if (is_own && strcmp(option->defname, "fillfactor") == 0) {
            relation->fill_factor = is_reset ? 0 : read_fill_factor(backend, option);
        } else if (!(is_own || strcmp(option->defnamespace, "toast") == 0) ||
                   !changes_nothing(backend, option)) {
            error_unsupported(backend, "the storage parameter \"%s\"", option->defname);
        }
    }
}

void relation_ddl_check_access_method(Backend *backend, const char *name, const char *only_method)
{
    if (name[0] != '\0' && strcmp(name, only_method) != 0) {
        error_unsupported(backend, "the access method \"%s\"", name);
    }
}

void relation_ddl_check_tablespace(Backend *backend, const char *name, bool is_partitioned)
{
    if (strcmp(name, "pg_global") == 0) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "only shared relations can be placed in pg_global tablespace");
    }
    if (name[0] != '\0' && strcmp(name, "pg_default") != 0) {
        error_raise(backend, SQLSTATE_UNDEFINED_OBJECT, "tablespace \"%s\" does not exist", name);
    }
    if (name[0] != '\0' && is_partitioned) {
        error_raise(backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "cannot specify default tablespace for partitioned relations");
    }
}

void relation_ddl_change_owner(Backend *backend, ClassRow *relation, Oid owner)
{
    if (relation->owner == owner) {
        return;
    }
    privileges_change_owner(backend, relation->oid, relation->owner, owner);
    relation->owner = owner;
    catalog_update(backend, PG_CLASS, relation);

    List indexes = rows_list(backend, INDEX_BY_TABLE, relation->oid);
    list_for_each (const IndexRow, index, &indexes) {
        lock_relation(backend, index->oid, LOCK_ACCESS_EXCLUSIVE);
        relation_ddl_change_owner(backend, rows_class(backend, index->oid), owner);
    }
    List sequences = rows_list(backend, SEQUENCE_BY_TABLE, relation->oid);
    list_for_each (const SequenceRow, sequence, &sequences) {
        ClassRow *row = rows_lock_class(backend, sequence->oid, LOCK_ACCESS_EXCLUSIVE);
        if (row != NULL) {
            relation_ddl_change_owner(backend, row, owner);
        }
    }
}

const PgQuery__DefElem **options_sort(Backend *backend, PgQuery__Node *const *options, size_t count,
                                      const char *const *names, int name_count, const char *what)
{
    const PgQuery__DefElem **sorted =
        ARENA_NEW_ARRAY(backend->arena, const PgQuery__DefElem *, name_count);
    for (size_t i = 0; i < count; i++) {
        const PgQuery__DefElem *option = options[i]->def_elem;
        int place = 0;
        while (place < name_count && strcmp(names[place], option->defname) != 0) {
            place++;
        }
        if (place == name_count) {
            error_unsupported(backend, "%s option \"%s\"", what, option->defname);
        }
        if (sorted[place] != NULL) {
            error_raise_at(backend, option->location, SQLSTATE_SYNTAX_ERROR,
                           "conflicting or redundant options");
        }
        sorted[place] = option;
    }
    return sorted;
}
