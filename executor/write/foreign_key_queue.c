/*
 * foreign_key_queue.c: a statement's queue of checks and referential actions. In PostgreSQL: the
 * after triggers of trigger.c and ri_triggers.c.
 *
 * Nothing is checked until the statement has written all its rows, since a later row may supply or
 * release a key. A check locks the row that it finds FOR KEY SHARE, so that nobody takes the key
 * away before we commit. A search for rows that still refer to a lost key uses the latest snapshot,
 * whatever the isolation level: the statement's own would miss a reference committed since.
 */
#include "executor/write/foreign_key_queue.h"

#include "engine/catalog/catalog.h"
#include "engine/expression/builder.h"
#include "engine/transaction/transaction.h"
#include "executor/write/foreign_key_check.h"
#include "executor/write/row_conflict.h"

typedef enum EventKind {
    EVENT_REFERENCE_MADE, /* A referencing row took this key. */
    EVENT_KEY_UPDATED,    /* A referenced row lost it. */
    EVENT_KEY_DELETED,
} EventKind;

typedef struct QueuedEvent {
    EventKind kind;
    Reference reference;
    union {
        RowId row;            /* That made the reference. */
        const Value *new_key; /* After an update. */
    };
    struct QueuedEvent *next;
} QueuedEvent;

typedef struct ForeignKeyQueue {
    QueuedEvent *first;
    QueuedEvent *last;
    List writers;                /* RowWriter: one for each table that an action has changed. */
    ResultRelation *last_result; /* Spares making one for each row. */
} ForeignKeyQueue;

static QueuedEvent *add_event(WriteContext *context, EventKind kind, Reference reference)
{
    if (context->foreign_keys == NULL) {
        context->foreign_keys = ARENA_NEW(context->arena, ForeignKeyQueue);
    }
    ForeignKeyQueue *queue = context->foreign_keys;
    QueuedEvent *event = ARENA_NEW(context->arena, QueuedEvent);
    event->kind = kind;
    event->reference = reference;
    if (queue->first == NULL) {
        queue->first = event;
    } else {
        queue->last->next = event;
    }
    queue->last = event;
    return event;
}

static bool changes_key(const ForeignKey *constraint, const Value *before, const Value *after)
{
    for (int i = 0; i < constraint->column_count; i++) {
        int column = constraint->own_columns[i];
        if (!value_is_identical(before[column], after[column])) {
            return true;
        }
    }
    return false;
}

/* `after` is NULL for a delete. Both rows are in the layout of `table`. */
static void note_lost_key(WriteContext *context, const ForeignKey *constraint,
                          const Relation *table, const Value *before, const Value *after)
{
    if (constraint->is_disabled || (after != NULL && !changes_key(constraint, before, after))) {
        return;
    }
    Reference reference = reference_from_row(context->arena, constraint, table, before);
    if (reference_null_count(&reference) > 0) {
        return;
    }

    QueuedEvent *event =
        add_event(context, after == NULL ? EVENT_KEY_DELETED : EVENT_KEY_UPDATED, reference);
    if (after != NULL) {
        event->new_key = reference_from_row(context->arena, constraint, table, after).key.values;
    }
}

static const Value *in_table_layout(const RowWriter *writer, const Relation *leaf,
                                    const Value *values)
{
    const int *map = relation_column_map(writer->context->row_arena, leaf, writer->table);
    return row_writer_convert(writer, writer->table, map, values);
}

static void note_lost_keys(WriteContext *context, const Relation *table, const Value *before,
                           const Value *after)
{
    list_for_each (const ForeignKey, constraint, &table->referencing_keys) {
        note_lost_key(context, constraint, table, before, after);
    }
}

/* Whether the key was declared on this very table, and not copied from an ancestor. */
static bool is_declared_here(WriteContext *context, const ForeignKey *constraint)
{
    const ConstraintRow *row = catalog_get(context->backend, context->row_arena,
                                           key_oid(CONSTRAINT_BY_OID, constraint->oid));
    return !row->is_referenced_copy;
}

/* To a key that was declared on the leaf itself, a row that moves away is deleted. */
static void note_departure(const RowWriter *writer, const LeafRow *before)
{
    WriteContext *context = writer->context;
    Backend *backend = context->backend;
    for (Oid oid = before->leaf->parent; oid != writer->table->oid && oid != INVALID_OID;) {
        const Relation *ancestor =
            relation_open(backend, context->row_arena, oid, LOCK_ACCESS_SHARE);
        list_for_each (const ForeignKey, constraint, &ancestor->referencing_keys) {
            if (is_declared_here(context, constraint)) {
                error_raise(backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                            "cannot move tuple across partitions when a non-root ancestor of the "
                            "source partition is directly referenced in a foreign key");
            }
        }
        oid = ancestor->parent;
    }

    list_for_each (const ForeignKey, constraint, &before->leaf->referencing_keys) {
        if (is_declared_here(context, constraint)) {
            note_lost_key(context, constraint, before->leaf, before->values, NULL);
        }
    }
}

/*
 * An action may replace a version whose own check still waits, and will now be skipped. PostgreSQL
 * checks, and so locks, again after any version of this transaction's, which others can notice.
 */
static bool may_be_unchecked(const WriteContext *context, const LeafRow *before)
{
    return heap_is_own_since(context->backend, &before->leaf->heap, before->row, 0);
}

static void note_references(WriteContext *context, const LeafRow *before, const LeafRow *after)
{
    list_for_each (const ForeignKey, constraint, &after->leaf->foreign_keys) {
        if (constraint->is_disabled) {
            continue;
        }
        if (before->leaf != after->leaf || changes_key(constraint, before->values, after->values) ||
            may_be_unchecked(context, before)) {
            Reference reference =
                reference_from_row(context->arena, constraint, after->leaf, after->values);
            add_event(context, EVENT_REFERENCE_MADE, reference)->row = after->row;
        }
    }
}

/* In PostgreSQL's order: a delete, an insert, and an update of the table that was named. */
static void note_move(const RowWriter *writer, const LeafRow *before, const LeafRow *after)
{
    note_departure(writer, before);
    note_references(writer->context, before, after);
    note_lost_keys(writer->context, writer->table,
                   in_table_layout(writer, before->leaf, before->values),
                   in_table_layout(writer, after->leaf, after->values));
}

void foreign_key_note_change(const RowWriter *writer, const LeafRow *before, const LeafRow *after)
{
    if (writer->context->backend->settings.session_replication_role == REPLICATION_ROLE_REPLICA) {
        return;
    }
    if (before->leaf != NULL && before->leaf->referencing_keys.count > 0) {
        if (after->leaf != NULL && after->leaf->oid != before->leaf->oid) {
            note_move(writer, before, after);
            return;
        }
        note_lost_keys(writer->context, before->leaf, before->values, after->values);
    }
    if (after->leaf != NULL) {
        note_references(writer->context, before, after);
    }
}

/* A CASCADE, SET NULL or SET DEFAULT for one key. */
typedef struct Action {
    WriteContext *context;
    const QueuedEvent *event;
    ReferentialAction kind;
    RowWriter *writer;
    const Snapshot *transaction_snapshot; /* Under REPEATABLE READ; otherwise NULL. */
} Action;

static RowWriter *writer_for(WriteContext *context, Oid oid)
{
    List *writers = &context->foreign_keys->writers;
    list_for_each (RowWriter, writer, writers) {
        if (writer->table->oid == oid) {
            return writer;
        }
    }
    const Relation *table =
        relation_open(context->backend, context->arena, oid, LOCK_ROW_EXCLUSIVE);
    RowWriter *writer = row_writer_create(context, table, "UPDATE");
    list_append(context->arena, writers, writer);
    return writer;
}

static ResultRelation *result_for(const Action *action, const Relation *leaf)
{
    ForeignKeyQueue *queue = action->context->foreign_keys;
    const ResultRelation *last = queue->last_result;
    if (last == NULL || last->leaf != leaf || last->writer != action->writer) {
        relation_pin(leaf, action->context->arena);
        queue->last_result = result_relation_create(action->writer, leaf);
    }
    return queue->last_result;
}

/* What the action puts in the key's column at `position`. */
static Value new_key_value(const Action *action, int position)
{
    const Relation *table = action->writer->table;
    const Reference *reference = &action->event->reference;
    int column = reference->constraint->other_columns[position];
    Builder builder = {.backend = action->context->backend, .arena = action->context->row_arena};

    const Expression *source = NULL;
    if (action->kind == REFERENTIAL_SET_DEFAULT) {
        source = table->defaults[column];
    } else if (action->kind == REFERENTIAL_CASCADE) {
        source = expression_constant(builder.arena, key_column(&reference->key, position)->type,
                                     action->event->new_key[position]);
        source =
            builder_cast(&builder, source, table->shape->columns[column].type, CAST_ASSIGNMENT);
    }
    Evaluation evaluation = {.backend = builder.backend, .arena = builder.arena};
    return source == NULL ? value_null() : expression_evaluate(source, &evaluation);
}

static RowOutcome change_row(const Action *action, const KeyMatch *match)
{
    WriteContext *context = action->context;
    const Relation *table = action->writer->table;
    arena_reset(context->row_arena);
    RowChange change = {.result = result_for(action, match->leaf),
                        .row = match->row,
                        .old_values = in_table_layout(action->writer, match->leaf, match->values)};
    if (action->kind == REFERENTIAL_CASCADE && action->event->kind == EVENT_KEY_DELETED) {
        return row_writer_delete(&change);
    }

    const ForeignKey *constraint = action->event->reference.constraint;
    Value *new_values = arena_copy(context->row_arena, change.old_values,
                                   table->shape->column_count * sizeof(Value));
    uint32_t kept = action->event->kind == EVENT_KEY_DELETED ? constraint->kept_on_delete : 0;
    for (int i = 0; i < constraint->column_count; i++) {
        if ((kept & 1U << i) == 0) {
            new_values[constraint->other_columns[i]] = new_key_value(action, i);
        }
    }
    change.new_values = new_values;
    return row_writer_update(&change);
}

static void change_newest_version(const Action *action, KeyProbe *probe, KeyMatch *match)
{
    Backend *backend = action->context->backend;
    const Heap *heap = &match->leaf->heap;
    if (action->transaction_snapshot != NULL &&
        !heap_is_visible(backend, heap, match->row, action->transaction_snapshot)) {
        row_conflict_check_isolation(backend, ROW_UPDATED);
    }

    RowOutcome outcome = change_row(action, match);
    while (outcome != ROW_DONE &&
           row_conflict_follow(backend, heap, &match->row, outcome, ROW_LOCK_NO_KEY_UPDATE) ==
               ROW_DONE &&
           key_probe_recheck(probe)) {
        outcome = change_row(action, match);
    }
}

static void run_action(WriteContext *context, Arena *arena, const QueuedEvent *event,
                       ReferentialAction kind)
{
    Backend *backend = context->backend;
    const ForeignKey *constraint = event->reference.constraint;
    Action action = {.context = context,
                     .event = event,
                     .kind = kind,
                     .writer = writer_for(context, constraint->other_table)};
    if (backend->transaction->isolation == ISOLATION_REPEATABLE_READ) {
        action.transaction_snapshot = snapshot_for_statement(backend, arena);
    }

    KeyProbeRequest request = {.snapshot = snapshot_latest(backend, arena),
                               .table = action.writer->table,
                               .mode = LOCK_ROW_EXCLUSIVE,
                               .columns = constraint->other_columns,
                               .key = event->reference.key,
                               .is_key_referenced = true};
    KeyProbe *probe = key_probe_start(backend, arena, &request);
    for (KeyMatch *match; (match = key_probe_next(probe)) != NULL;) {
        change_newest_version(&action, probe, match);
    }
    transaction_next_command(backend);
}

static void handle_event(WriteContext *context, Arena *arena, const QueuedEvent *event)
{
    Backend *backend = context->backend;
    const Reference *reference = &event->reference;
    if (event->kind == EVENT_REFERENCE_MADE) {
        const Heap *heap = &reference->key.table->heap;
        if (heap_is_visible(backend, heap, event->row, snapshot_latest(backend, arena))) {
            reference_require_target(backend, arena, reference);
        }
        return;
    }

    const ForeignKey *constraint = reference->constraint;
    ReferentialAction kind =
        event->kind == EVENT_KEY_DELETED ? constraint->on_delete : constraint->on_update;
    if (kind != REFERENTIAL_NO_ACTION && kind != REFERENTIAL_RESTRICT) {
        run_action(context, arena, event, kind);
    }

    /* A default may be the very key that has gone. */
    if (kind != REFERENTIAL_CASCADE && kind != REFERENTIAL_SET_NULL) {
        reference_require_unused(backend, arena, reference, kind == REFERENTIAL_RESTRICT);
    }
}

void foreign_key_finish(WriteContext *context)
{
    ForeignKeyQueue *queue = context->foreign_keys;
    Arena *arena = arena_create_nested(context->arena);
    transaction_next_command(context->backend);
    for (; queue->first != NULL; queue->first = queue->first->next) {
        backend_check_interrupts(context->backend);
        handle_event(context, arena, queue->first);
        arena_reset(arena);
    }
}
