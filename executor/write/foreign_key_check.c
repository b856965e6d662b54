/* foreign_key_check.c: looks up keys. In PostgreSQL: RI_FKey_check and RI_Initial_Check. */
#include "executor/write/foreign_key_check.h"

#include "engine/catalog/names.h"
#include "engine/catalog/privileges.h"
#include "executor/write/foreign_key_queue.h"
#include "executor/write/row_conflict.h"

Reference reference_from_row(Arena *arena, const ForeignKey *constraint, const Relation *table,
                             const Value *row)
{
    Value *values = ARENA_NEW_ARRAY(arena, Value, constraint->column_count);
    for (int i = 0; i < constraint->column_count; i++) {
        values[i] = value_copy(arena, row[constraint->own_columns[i]]);
    }
    return (Reference){constraint,
                       {table, constraint->own_columns, constraint->column_count, values}};
}

int reference_null_count(const Reference *reference)
{
    int count = 0;
    for (int i = 0; i < reference->key.count; i++) {
        count += reference->key.values[i].is_null ? 1 : 0;
    }
    return count;
}

/* "Key (a, b)=(1, 2)", or just "Key" for a role that may not read those columns. */
static const char *describe_key(Backend *backend, const Key *key)
{
    TextBuffer names = text_buffer(backend->arena);
    TextBuffer values = text_buffer(backend->arena);
    for (int i = 0; i < key->count; i++) {
        if ((privileges_held(backend, key->table, key->columns[i]) & PRIVILEGE_SELECT) == 0) {
            return "Key";
        }
        text_buffer_format(&names, "%s%s", i == 0 ? "" : ", ", key_column(key, i)->name);
        text_buffer_append(&values, i == 0 ? "" : ", ");
        type_write_text(backend, key_column(key, i)->type.id, key->values[i], &values);
    }
    return arena_format(backend->arena, "Key (%s)=(%s)", names.data, values.data);
}

/* At either end of the key, the error is about the referencing table. */
static ErrorSubject about(Backend *backend, const Relation *referencing, const char *constraint)
{
    return names_error_subject(backend, referencing->schema, referencing->name, NULL, constraint);
}

_Noreturn static void raise_bad_reference(Backend *backend, const Reference *reference,
                                          const char *detail)
{
    ErrorReport report = {
        .sqlstate = SQLSTATE_FOREIGN_KEY_VIOLATION,
        .message =
            arena_format(backend->arena,
                         "insert or update on table \"%s\" violates foreign key constraint \"%s\"",
                         reference->key.table->name, reference->constraint->name),
        .detail = detail,
        .subject = about(backend, reference->key.table, reference->constraint->name),
    };
    error_raise_report(backend, &report);
}

_Noreturn static void raise_not_present(Backend *backend, const Reference *reference,
                                        const Relation *referenced)
{
    raise_bad_reference(backend, reference,
                        arena_format(backend->arena, "%s is not present in table \"%s\".",
                                     describe_key(backend, &reference->key), referenced->name));
}

static const char *describe_use(Backend *backend, const Key *key, const char *verb,
                                const Relation *referencing)
{
    return arena_format(backend->arena, "%s is %s from table \"%s\".", describe_key(backend, key),
                        verb, referencing->name);
}

_Noreturn static void raise_in_use(Backend *backend, const Reference *reference,
                                   const Relation *referencing, bool is_restrict)
{
    ErrorReport report = {
        .sqlstate = is_restrict ? SQLSTATE_RESTRICT_VIOLATION : SQLSTATE_FOREIGN_KEY_VIOLATION,
        .message =
            arena_format(backend->arena,
                         "update or delete on table \"%s\" violates %sforeign key "
                         "constraint \"%s\" on table \"%s\"",
                         reference->key.table->name, is_restrict ? "RESTRICT setting of " : "",
                         reference->constraint->name, referencing->name),
        .detail = describe_use(backend, &reference->key,
                               is_restrict ? "referenced" : "still referenced", referencing),
        .subject = about(backend, referencing, reference->constraint->name),
    };
    error_raise_report(backend, &report);
}

/* A key with a NULL refers to nothing, but under MATCH FULL it must then be all NULL. */
static bool needs_target(Backend *backend, const Reference *reference)
{
    int null_count = reference_null_count(reference);
    if (null_count > 0 && null_count < reference->key.count &&
        reference->constraint->is_match_full) {
        raise_bad_reference(backend, reference,
                            "MATCH FULL does not allow mixing of null and nonnull key values.");
    }
    return null_count == 0;
}

/* As SELECT ... FOR KEY SHARE LIMIT 1, whose errors call even a deletion an update. */
static bool lock_one_match(Backend *backend, Arena *arena, const KeyProbeRequest *request)
{
    KeyProbe *probe = key_probe_start(backend, arena, request);
    for (KeyMatch *match; (match = key_probe_next(probe)) != NULL;) {
        const Heap *heap = &match->leaf->heap;
        RowOutcome outcome = heap_lock(backend, heap, match->row, ROW_LOCK_KEY_SHARE, ROW_WAIT);
        row_conflict_check_isolation(backend, outcome == ROW_DELETED ? ROW_UPDATED : outcome);
        if (outcome == ROW_DONE || (row_conflict_follow(backend, heap, &match->row, outcome,
                                                        ROW_LOCK_KEY_SHARE) == ROW_DONE &&
                                    key_probe_recheck(probe))) {
            return true;
        }
    }
    return false;
}

/* A probe of the constraint's other end, still without its snapshot. */
static KeyProbeRequest request_other_end(Backend *backend, Arena *arena, const Reference *reference,
                                         LockMode mode)
{
    const ForeignKey *constraint = reference->constraint;
    return (KeyProbeRequest){.table = relation_open(backend, arena, constraint->other_table, mode),
                             .mode = mode,
                             .columns = constraint->other_columns,
                             .key = reference->key};
}

void reference_require_target(Backend *backend, Arena *arena, const Reference *reference)
{
    if (!needs_target(backend, reference)) {
        return;
    }

    /* PostgreSQL makes this difference too, which shows only under REPEATABLE READ. */
    KeyProbeRequest request = request_other_end(backend, arena, reference, LOCK_ROW_SHARE);
    request.snapshot = request.table->kind == RELATION_PARTITIONED_TABLE
                           ? snapshot_latest(backend, arena)
                           : snapshot_for_statement(backend, arena);
    if (!lock_one_match(backend, arena, &request)) {
        raise_not_present(backend, reference, request.table);
    }
}

static bool has_replacement(Backend *backend, Arena *arena, const Key *key)
{
    KeyProbeRequest request = {.snapshot = snapshot_latest(backend, arena),
                               .table = key->table,
                               .mode = LOCK_ROW_SHARE,
                               .columns = key->columns,
                               .key = *key};
    return lock_one_match(backend, arena, &request);
}

void reference_require_unused(Backend *backend, Arena *arena, const Reference *reference,
                              bool is_restrict)
{
    /* NO ACTION is content if another row has taken the key. */
    if (!is_restrict && has_replacement(backend, arena, &reference->key)) {
        return;
    }

    KeyProbeRequest request = request_other_end(backend, arena, reference, LOCK_ROW_SHARE);
    request.snapshot = snapshot_latest(backend, arena);
    request.is_key_referenced = true;
    if (lock_one_match(backend, arena, &request)) {
        raise_in_use(backend, reference, request.table, is_restrict);
    }
}

/* A pass over all the referencing rows of a constraint. */
typedef struct Audit {
    Backend *backend;
    Arena *arena;
    Arena *row_arena;
    ForeignKey constraint; /* As the current row's leaf sees it. */
    ColumnList columns;
    const Relation *referencing;
    KeyProbe *rows;
    KeyProbeRequest target; /* Its key is the current row's. */
} Audit;

static void begin_audit(Audit *audit, Backend *backend, const ConstraintRow *row)
{
    Arena *arena = arena_create_child(backend->arena);
    *audit = (Audit){
        .backend = backend,
        .arena = arena,
        .row_arena = arena_create_nested(arena),
        .constraint = {.name = row->name,
                       .column_count = row->columns.count,
                       .is_match_full = row->is_match_full},
        .columns = row->columns,
        .referencing = relation_open(backend, arena, row->table, LOCK_ACCESS_SHARE),
        .target = {.table = relation_open(backend, arena, row->referenced_table, LOCK_ACCESS_SHARE),
                   .mode = LOCK_ACCESS_SHARE,
                   .columns = row->referenced_columns.numbers},
    };
    audit->target.snapshot = snapshot_latest(backend, arena);
    KeyProbeRequest everything = {
        .snapshot = audit->target.snapshot, .table = audit->referencing, .mode = LOCK_ACCESS_SHARE};
    audit->rows = key_probe_start(backend, arena, &everything);
}

/* Frees the audit when it returns false. */
static bool next_reference(Audit *audit, Reference *reference)
{
    arena_reset(audit->row_arena);
    const KeyMatch *match = key_probe_next(audit->rows);
    if (match == NULL) {
        arena_destroy(audit->arena);
        return false;
    }

    const int *map = relation_column_map(audit->row_arena, match->leaf, audit->referencing);
    int *columns = ARENA_NEW_ARRAY(audit->row_arena, int, audit->columns.count);
    for (int i = 0; i < audit->columns.count; i++) {
        columns[i] = map == NULL ? audit->columns.numbers[i] : map[audit->columns.numbers[i]];
    }
    audit->constraint.own_columns = columns;
    *reference =
        reference_from_row(audit->row_arena, &audit->constraint, match->leaf, match->values);
    audit->target.key = reference->key;
    return true;
}

static const KeyMatch *find_target(const Audit *audit)
{
    return key_probe_next(key_probe_start(audit->backend, audit->row_arena, &audit->target));
}

void foreign_key_validate(Backend *backend, const ConstraintRow *key)
{
    Audit audit;
    begin_audit(&audit, backend, key);
    for (Reference reference; next_reference(&audit, &reference);) {
        if (needs_target(backend, &reference) && find_target(&audit) == NULL) {
            raise_not_present(backend, &reference, audit.target.table);
        }
    }
}

void foreign_key_check_detach(Backend *backend, const ConstraintRow *copy)
{
    Audit audit;
    begin_audit(&audit, backend, copy);
    for (Reference reference; next_reference(&audit, &reference);) {
        if (reference_null_count(&reference) == 0 && find_target(&audit) != NULL) {
            ErrorReport report = {
                .sqlstate = SQLSTATE_FOREIGN_KEY_VIOLATION,
                .message =
                    arena_format(backend->arena,
                                 "removing partition \"%s\" violates foreign key constraint \"%s\"",
                                 audit.target.table->name, copy->name),
                .detail =
                    describe_use(backend, &reference.key, "still referenced", audit.referencing),
                .subject = about(backend, audit.referencing, copy->name),
            };
            error_raise_report(backend, &report);
        }
    }
}
