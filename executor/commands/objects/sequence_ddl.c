#include "executor/commands/objects/sequence_ddl.h"

#include "engine/catalog/sequence.h"
#include "engine/expression/builder.h"
#include "executor/commands/handlers.h"
#include "planner/analyze/name_lookup.h"

#include <inttypes.h>

/* Places in OPTION_NAMES. The last is the name of an identity's sequence. */
enum {
    OPTION_TYPE,
    OPTION_INCREMENT,
    OPTION_MINIMUM,
    OPTION_MAXIMUM,
    OPTION_START,
    OPTION_RESTART,
    OPTION_CACHE,
    OPTION_CYCLE,
    OPTION_OWNED_BY,
    OPTION_NAME,
    OPTION_COUNT,
};

static const char *const OPTION_NAMES[OPTION_COUNT] = {
    "as",      "increment", "minvalue", "maxvalue", "start",
    "restart", "cache",     "cycle",    "owned_by", "sequence_name"};

static const PgQuery__DefElem **sort_options(Backend *backend, PgQuery__Node *const *nodes,
                                             size_t count, bool allows_name)
{
    const PgQuery__DefElem **options =
        options_sort(backend, nodes, count, OPTION_NAMES, OPTION_COUNT, "the sequence");
    if (options[OPTION_NAME] != NULL && !allows_name) {
        error_raise_at(backend, options[OPTION_NAME]->location, SQLSTATE_SYNTAX_ERROR,
                       "invalid sequence option SEQUENCE NAME");
    }
    return options;
}

static int64_t type_maximum(TypeId type)
{
    if (type == TYPE_INT2) {
        return INT16_MAX;
    }
    return type == TYPE_INT4 ? INT32_MAX : INT64_MAX;
}

static int64_t type_minimum(TypeId type)
{
    return -type_maximum(type) - 1;
}

static bool is_integer_type(TypeId type)
{
    return type == TYPE_INT2 || type == TYPE_INT4 || type == TYPE_INT8;
}

/* `otherwise` also serves for NO MINVALUE, NO MAXVALUE and a bare RESTART. */
static int64_t option_value(Backend *backend, const PgQuery__DefElem *option, int64_t otherwise)
{
    if (option == NULL || option->arg == NULL) {
        return otherwise;
    }
    const char *text = node_option_string(backend, option);
    return type_read_text(backend, backend->arena, type_plain(TYPE_INT8), text, strlen(text))
        .integer;
}

/* A limit that was the old type's own becomes the new type's. */
static void change_type(Backend *backend, SequenceRow *sequence, const PgQuery__DefElem *option)
{
    TypeId type = analyze_type_name(backend, option->arg->type_name).id;
    if (!is_integer_type(type)) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "sequence type must be smallint, integer, or bigint");
    }
    if (sequence->maximum == type_maximum(sequence->type)) {
        sequence->maximum = type_maximum(type);
    }
    if (sequence->minimum == type_minimum(sequence->type)) {
        sequence->minimum = type_minimum(type);
    }
    sequence->type = type;
}

static void check_fits_type(Backend *backend, const char *option, int64_t value, TypeId type)
{
    if (value < type_minimum(type) || value > type_maximum(type)) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "%s (%" PRId64 ") is out of range for sequence data type %s", option, value,
                    type_name(type));
    }
}

static void check_within_limits(Backend *backend, const char *option, int64_t value,
                                const SequenceRow *sequence)
{
    bool is_low = value < sequence->minimum;
    if (is_low || value > sequence->maximum) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "%s value (%" PRId64 ") cannot be %s (%" PRId64 ")", option, value,
                    is_low ? "less than MINVALUE" : "greater than MAXVALUE",
                    is_low ? sequence->minimum : sequence->maximum);
    }
}

static void check_consistent(Backend *backend, const SequenceRow *sequence, SequenceState state)
{
    if (sequence->increment == 0) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE, "INCREMENT must not be zero");
    }
    check_fits_type(backend, "MAXVALUE", sequence->maximum, sequence->type);
    check_fits_type(backend, "MINVALUE", sequence->minimum, sequence->type);
    if (sequence->minimum >= sequence->maximum) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "MINVALUE (%" PRId64 ") must be less than MAXVALUE (%" PRId64 ")",
                    sequence->minimum, sequence->maximum);
    }
    check_within_limits(backend, "START", sequence->start, sequence);
    check_within_limits(backend, "RESTART", state.last_value, sequence);
    if (sequence->cache <= 0) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "CACHE (%" PRId64 ") must be greater than zero", sequence->cache);
    }
}

static void apply_owned_by(Backend *backend, const ClassRow *relation, SequenceRow *sequence,
                           const PgQuery__List *parts)
{
    if (sequence->is_identity) {
        error_raise(backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "cannot change ownership of identity sequence");
    }
    const char *last = node_string(parts->items[parts->n_items - 1]);
    if (parts->n_items == 1) {
        if (strcmp(last, "none") != 0) {
            error_raise(backend, SQLSTATE_SYNTAX_ERROR, "invalid OWNED BY option");
        }
        sequence->table = INVALID_OID;
        return;
    }
    Target target = {.kind = TARGET_TABLE, .mode = LOCK_ACCESS_SHARE, .is_open_to_all = true};
    const ClassRow *table = target_lock_name(
        backend, target_dotted_name(backend, parts->items, parts->n_items - 1), target);
    if (table->owner != relation->owner) {
        error_raise(backend, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                    "sequence must have same owner as table it is linked to");
    }
    if (table->schema != relation->schema) {
        error_raise(backend, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                    "sequence must be in same schema as table it is linked to");
    }
    sequence->table = table->oid;
    sequence->column = rows_require_column(backend, table, last)->number;
}

/*
 * A new sequence, which has no OID yet, takes defaults for what is left out. It comes with its
 * type and its owner, if any. In PostgreSQL: init_params.
 */
static void apply_options(Backend *backend, const PgQuery__DefElem **options,
                          const ClassRow *relation, SequenceRow *sequence, SequenceState *state)
{
    bool is_new = sequence->oid == INVALID_OID;
    if (is_new) {
        sequence->increment = 1;
        sequence->cache = 1;
    }
    if (options[OPTION_TYPE] != NULL) {
        change_type(backend, sequence, options[OPTION_TYPE]);
    }
    sequence->increment = option_value(backend, options[OPTION_INCREMENT], sequence->increment);
    sequence->cache = option_value(backend, options[OPTION_CACHE], sequence->cache);
    if (options[OPTION_CYCLE] != NULL) {
        sequence->cycles = node_option_boolean(backend, options[OPTION_CYCLE]);
    }
    bool ascends = sequence->increment > 0;
    if (is_new || options[OPTION_MAXIMUM] != NULL) {
        sequence->maximum = option_value(backend, options[OPTION_MAXIMUM],
                                         ascends ? type_maximum(sequence->type) : -1);
    }
    if (is_new || options[OPTION_MINIMUM] != NULL) {
        sequence->minimum = option_value(backend, options[OPTION_MINIMUM],
                                         ascends ? 1 : type_minimum(sequence->type));
    }
    if (is_new || options[OPTION_START] != NULL) {
        sequence->start = option_value(backend, options[OPTION_START],
                                       ascends ? sequence->minimum : sequence->maximum);
    }
    if (is_new || options[OPTION_RESTART] != NULL) {
        *state =
            (SequenceState){option_value(backend, options[OPTION_RESTART], sequence->start), false};
    }
    check_consistent(backend, sequence, *state);
    if (options[OPTION_OWNED_BY] != NULL) {
        apply_owned_by(backend, relation, sequence, options[OPTION_OWNED_BY]->arg->list);
    }
}

static void store_sequence(Backend *backend, ClassRow *relation, SequenceRow sequence,
                           SequenceState state)
{
    relation_ddl_create(backend, relation);
    sequence.oid = relation->oid;
    catalog_insert(backend, PG_SEQUENCE, &sequence);
    sequence_initialize(backend, relation->file, state);
}

void command_create_sequence(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__CreateSeqStmt *statement = parsed->tree->create_seq_stmt;
    ClassRow *relation = relation_ddl_propose(backend, statement->sequence, RELATION_SEQUENCE,
                                              statement->if_not_exists);
    if (relation != NULL) {
        SequenceRow sequence = {.type = TYPE_INT8};
        SequenceState state = {0};
        apply_options(backend,
                      sort_options(backend, statement->options, statement->n_options, false),
                      relation, &sequence, &state);
        store_sequence(backend, relation, sequence, state);
    }
}

static const char *choose_name(Backend *backend, const ClassRow *table, const AttributeRow *column,
                               const PgQuery__DefElem *option)
{
    if (option == NULL) {
        ColumnList columns = {&column->number, 1};
        return naming_choose(backend, table, columns, "seq", NAME_OF_RELATION);
    }
    const PgQuery__List *parts = option->arg->list;
    QualifiedName name = node_qualified_name(backend, parts->items, parts->n_items);
    if (name.schema != NULL && schema_find(backend, name.schema, false) != table->schema) {
        error_unsupported(backend, "an identity's sequence outside its table's schema");
    }
    return name.name;
}

static const Expression *draw_from(Backend *backend, Oid sequence, Type type, bool is_identity)
{
    Builder builder = {.backend = backend, .arena = backend->arena};
    List arguments = {0};
    list_append(backend->arena, &arguments,
                expression_constant(backend->arena, type_plain(TYPE_REGCLASS),
                                    value_from_integer(sequence)));
    const char *function = is_identity ? "nextval_identity" : "nextval";
    const Expression *call = builder_call(&builder, function, &arguments, -1);
    return builder_cast(&builder, call, type, CAST_ASSIGNMENT);
}

const Expression *sequence_ddl_create_for_column(Backend *backend, const ClassRow *table,
                                                 const AttributeRow *column,
                                                 const PgQuery__Constraint *identity)
{
    if (!is_integer_type(column->type.id)) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "identity column type must be smallint, integer, or bigint");
    }
    const PgQuery__DefElem **options =
        identity == NULL ? sort_options(backend, NULL, 0, true)
                         : sort_options(backend, identity->options, identity->n_options, true);
    if (options[OPTION_TYPE] != NULL) {
        error_raise(backend, SQLSTATE_SYNTAX_ERROR, "conflicting or redundant options");
    }
    privileges_check_schema(backend, table->schema, PRIVILEGE_CREATE);
    const char *name = choose_name(backend, table, column, options[OPTION_NAME]);
    ClassRow *relation = relation_ddl_propose_beside(backend, table, name, RELATION_SEQUENCE);
    SequenceRow sequence = {
        .type = column->type.id,
        .table = table->oid,
        .column = column->number,
        .is_identity = identity != NULL,
    };
    SequenceState state = {0};
    apply_options(backend, options, relation, &sequence, &state);
    store_sequence(backend, relation, sequence, state);
    return draw_from(backend, relation->oid, column->type, identity != NULL);
}

const Expression *sequence_ddl_imitate_identity(Backend *backend, const ClassRow *table,
                                                const AttributeRow *column,
                                                const AttributeRow *original)
{
    /* A partition's identity is its root's, so only the default says which sequence it is. */
    CatalogKey key = key_oid_number(DEPEND_BY_TABLE, original->table, original->number);
    const DependRow *use = catalog_get(backend, backend->arena, key);
    SequenceRow *sequence = rows_get(backend, SEQUENCE_BY_OID, use->referenced);
    sequence->table = table->oid;
    sequence->column = column->number;

    const char *name = choose_name(backend, table, column, NULL);
    ClassRow *relation = relation_ddl_propose_beside(backend, table, name, RELATION_SEQUENCE);
    store_sequence(backend, relation, *sequence, (SequenceState){sequence->start, false});
    return draw_from(backend, relation->oid, column->type, true);
}

ClassRow *sequence_ddl_lock_identity(Backend *backend, const AttributeRow *column, LockMode mode)
{
    CatalogKey key = key_oid_number(SEQUENCE_BY_TABLE, column->table, column->number);
    List sequences = catalog_list(backend, backend->arena, key);
    Oid oid = INVALID_OID;
    list_for_each (const SequenceRow, sequence, &sequences) {
        if (sequence->is_identity) {
            oid = sequence->oid;
        }
    }
    lock_relation(backend, oid, mode);
    return rows_class(backend, oid);
}

/* The state goes into a new file, so that a rollback brings the old one back. */
static void replace_state(Backend *backend, ClassRow *relation, SequenceState state)
{
    relation_ddl_replace_file(backend, relation);
    sequence_initialize(backend, relation->file, state);
}

void sequence_ddl_alter(Backend *backend, ClassRow *relation, PgQuery__Node *const *nodes,
                        size_t count)
{
    const PgQuery__DefElem **options = sort_options(backend, nodes, count, false);
    SequenceRow *sequence = rows_get(backend, SEQUENCE_BY_OID, relation->oid);
    SequenceState state = sequence_read(backend, relation->file);
    apply_options(backend, options, relation, sequence, &state);
    catalog_update(backend, PG_SEQUENCE, sequence);
    if (count > (options[OPTION_OWNED_BY] == NULL ? 0U : 1U)) {
        replace_state(backend, relation, state);
    }
}

void command_alter_sequence(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__AlterSeqStmt *statement = parsed->tree->alter_seq_stmt;
    Target target = {
        .kind = TARGET_SEQUENCE,
        .mode = LOCK_SHARE_ROW_EXCLUSIVE,
        .is_optional = statement->missing_ok,
    };
    ClassRow *relation = target_lock_to_alter(backend, statement->sequence, target);
    if (relation != NULL) {
        sequence_ddl_alter(backend, relation, statement->options, statement->n_options);
    }
}

void sequence_ddl_restart_owned(Backend *backend, Oid table)
{
    List sequences = rows_list(backend, SEQUENCE_BY_TABLE, table);
    list_for_each (const SequenceRow, listed, &sequences) {
        lock_relation(backend, listed->oid, LOCK_ACCESS_EXCLUSIVE);
        const SequenceRow *sequence = rows_find(backend, SEQUENCE_BY_OID, listed->oid);
        if (sequence != NULL) {
            ClassRow *relation = rows_class(backend, sequence->oid);
            privileges_check_owner(backend, relation);
            replace_state(backend, relation, (SequenceState){sequence->start, false});
        }
    }
}
