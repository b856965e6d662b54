/*
 * procedure.c: turns libpg_query's account of a DO block, which is JSON, into steps.
 *
 * That account lists all variables in the order in which they are declared, but not which block
 * declares which. So the tokens are read too, to count the declarations before each BEGIN.
 */
#include "planner/parse/procedure.h"

#include "engine/types/decimal.h"
#include "engine/types/json.h"
#include "engine/types/text.h"
#include "planner/parse/parse_nodes.h"

#include <strings.h>

typedef struct Reader {
    Backend *backend;
    Arena *arena;
    Variable *variables; /* By the library's numbers. Those of its other entries have no name. */
    int variable_count;
    int last_declared;
    OidList declaration_counts; /* For each BEGIN. */
    int blocks_read;
    int embedded_count;
} Reader;

/* The library leaves out a field that is false, zero or empty. Such a one is NULL here. */
static Value field(const Reader *reader, Value object, const char *name)
{
    JsonParts parts = object.is_null ? (JsonParts){0} : jsonb_split(reader->arena, object);
    return json_parts_find(&parts, value_from_string(name));
}

static JsonParts list_field(const Reader *reader, Value object, const char *name)
{
    Value list = field(reader, object, name);
    return list.is_null ? (JsonParts){0} : jsonb_split(reader->arena, list);
}

static const char *text_field(const Reader *reader, Value object, const char *name)
{
    Value text = field(reader, object, name);
    return text.is_null ? NULL
                        : value_to_string(reader->arena, jsonb_split(reader->arena, text).scalar);
}

static int number_field(const Reader *reader, Value object, const char *name)
{
    Value number = field(reader, object, name);
    return number.is_null
               ? 0
               : (int)decimal_from_value(jsonb_split(reader->arena, number).scalar).coefficient;
}

static bool has_field(const Reader *reader, Value object, const char *name)
{
    return !field(reader, object, name).is_null;
}

/* A node is an object of one member, whose key is the kind and whose value has the fields. */
static Value fields_of(const Reader *reader, Value node)
{
    return node.is_null ? node : jsonb_split(reader->arena, node).members[0].value;
}

static Value node_field(const Reader *reader, Value object, const char *name)
{
    return fields_of(reader, field(reader, object, name));
}

_Noreturn static void refuse(const Reader *reader, const char *what)
{
    error_unsupported(reader->backend, "%s in a DO block", what);
}

static const Embedded *embed(Reader *reader, const char *prefix, const char *sql)
{
    Embedded embedded = {arena_format(reader->arena, "%s%s", prefix, sql),
                         reader->embedded_count++};
    return arena_copy(reader->arena, &embedded, sizeof embedded);
}

static const char *sql_field(const Reader *reader, Value object, const char *name)
{
    return text_field(reader, node_field(reader, object, name), "query");
}

static const Embedded *expression_field(Reader *reader, Value object, const char *name)
{
    const char *sql = sql_field(reader, object, name);
    return sql == NULL ? NULL : embed(reader, "SELECT ", sql);
}

static bool is_word(const char *sql, const PgQuery__ScanToken *token, const char *word)
{
    size_t length = token->end - token->start;
    return length == strlen(word) && strncasecmp(sql + token->start, word, length) == 0;
}

static void read_variable(Reader *reader, Value fields, Variable *variable)
{
    const char *type = text_field(reader, node_field(reader, fields, "datatype"), "typname");
    if (type == NULL) {
        return;
    }
    if (has_field(reader, fields, "cursor_explicit_expr")) {
        refuse(reader, "a cursor");
    }
    if (strchr(type, '%') != NULL) {
        refuse(reader, "%TYPE or %ROWTYPE");
    }
    variable->name = text_field(reader, fields, "refname");
    variable->is_not_null = has_field(reader, fields, "notnull");
    variable->initial = expression_field(reader, fields, "default_val");

    /* The library names no type for FOUND, nor for the variable of a FOR over numbers. */
    if (strcmp(type, "UNKNOWN") == 0) {
        type = variable->number == VARIABLE_FOUND ? "boolean" : "integer";
    }
    if (!is_word(type, parse_tokens(reader->backend, reader->arena, type)->tokens[0], "record")) {
        variable->type =
            embed(reader, "SELECT CAST(NULL AS ", arena_format(reader->arena, "%s\n)", type));
    } else if (variable->initial != NULL) {
        refuse(reader, "a record with a default");
    }
}

_Noreturn static void raise_lost_declarations(const Reader *reader)
{
    refuse(reader, "BEGIN or DECLARE as a name");
}

static void declare(Reader *reader, Step *step, int count)
{
    while (step->variables.count < count) {
        if (++reader->last_declared >= reader->variable_count) {
            raise_lost_declarations(reader);
        }
        Variable *variable = &reader->variables[reader->last_declared];
        if (variable->name != NULL) {
            variable->label = step->label;
            list_append(reader->arena, &step->variables, variable);
        }
    }
}

static void add_target(Reader *reader, Step *step, Value fields, const char *name)
{
    int number = number_field(reader, fields, name);
    if (number < 0 || number > reader->last_declared || reader->variables[number].name == NULL) {
        refuse(reader, "this target of an assignment");
    }
    list_append(reader->arena, &step->targets, &reader->variables[number]);
}

static void read_targets(Reader *reader, Step *step, Value row)
{
    JsonParts targets = list_field(reader, row, "fields");
    for (int i = 0; i < targets.count; i++) {
        add_target(reader, step, targets.members[i].value, "varno");
    }
}

static void read_arguments(Reader *reader, Step *step, Value fields)
{
    JsonParts arguments = list_field(reader, fields, "params");
    for (int i = 0; i < arguments.count; i++) {
        Value argument = fields_of(reader, arguments.members[i].value);
        list_append(reader->arena, &step->arguments,
                    embed(reader, "SELECT ", text_field(reader, argument, "query")));
    }
}

static const Step *read_step(Reader *reader, Value node);

static List read_steps(Reader *reader, Value fields, const char *name)
{
    List steps = {0};
    JsonParts nodes = list_field(reader, fields, name);
    for (int i = 0; i < nodes.count; i++) {
        list_append(reader->arena, &steps, read_step(reader, nodes.members[i].value));
    }
    return steps;
}

static void read_block(Reader *reader, Step *step, Value fields)
{
    if (has_field(reader, fields, "exceptions")) {
        refuse(reader, "EXCEPTION");
    }
    /* A block without a line is one that the library has put around the whole. */
    if (step->line > 0) {
        if (reader->blocks_read == reader->declaration_counts.count) {
            raise_lost_declarations(reader);
        }
        declare(reader, step, (int)reader->declaration_counts.items[reader->blocks_read++]);
    }
}

/* The library gives the whole statement as the expression. */
static void read_assignment(Reader *reader, Step *step, Value fields)
{
    add_target(reader, step, fields, "varno");
    const char *sql = sql_field(reader, fields, "expr");
    const PgQuery__ScanResult *scanned = parse_tokens(reader->backend, reader->arena, sql);
    for (size_t i = 0; i < scanned->n_tokens && !is_word(sql, scanned->tokens[i], "["); i++) {
        if (is_word(sql, scanned->tokens[i], ":=") || is_word(sql, scanned->tokens[i], "=")) {
            step->query = embed(reader, "SELECT ", sql + scanned->tokens[i]->end);
            break;
        }
    }
    if (step->query == NULL || ((const Variable *)step->targets.items[0])->type == NULL) {
        refuse(reader, "assignment to an element or a record");
    }
}

static void read_if(Reader *reader, Step *step, Value fields)
{
    step->body = read_steps(reader, fields, "then_body");
    JsonParts alternatives = list_field(reader, fields, "elsif_list");
    for (int i = 0; i < alternatives.count; i++) {
        Value alternative = fields_of(reader, alternatives.members[i].value);
        Step *next = ARENA_NEW(reader->arena, Step);
        next->kind = STEP_IF;
        next->line = step->line;
        next->condition = expression_field(reader, alternative, "cond");
        next->body = read_steps(reader, alternative, "stmts");
        list_append(reader->arena, &step->otherwise, next);
        step = next;
    }
    step->otherwise = read_steps(reader, fields, "else_body");
}

static void read_for_numbers(Reader *reader, Step *step, Value fields)
{
    static const char *const BOUNDS[] = {"lower", "upper", "step"};
    for (int i = 0; i < ARRAY_LENGTH(BOUNDS) && has_field(reader, fields, BOUNDS[i]); i++) {
        list_append(reader->arena, &step->arguments, expression_field(reader, fields, BOUNDS[i]));
    }
    step->is_reverse = has_field(reader, fields, "reverse");
    declare(reader, step, 1);
}

/* Any step that runs a statement, whether that is written out or given to EXECUTE. */
static void read_query(Reader *reader, Step *step, Value fields)
{
    const char *name = step->kind == STEP_PERFORM ? "expr" : "query";
    const char *sql = sql_field(reader, fields, has_field(reader, fields, name) ? name : "sqlstmt");
    step->query = embed(reader, step->is_dynamic ? "SELECT " : "", sql);
    step->is_strict = has_field(reader, fields, "strict");
    read_targets(reader, step,
                 node_field(reader, fields, step->kind == STEP_FOR_ROWS ? "var" : "target"));
}

static void read_execute(Reader *reader, Step *step, Value fields)
{
    step->is_dynamic = true;
    read_query(reader, step, fields);
    read_arguments(reader, step, fields);
}

static void read_call(Reader *reader, Step *step, Value fields)
{
    if (has_field(reader, fields, "is_call")) {
        refuse(reader, "CALL");
    }
    step->query = embed(reader, "", sql_field(reader, fields, "expr"));
}

static void read_foreach(Reader *reader, Step *step, Value fields)
{
    if (has_field(reader, fields, "slice")) {
        refuse(reader, "SLICE");
    }
    add_target(reader, step, fields, "varno");
    step->query = expression_field(reader, fields, "expr");
}

static void read_exit(Reader *reader, Step *step, Value fields)
{
    step->kind = has_field(reader, fields, "is_exit") ? STEP_EXIT : STEP_CONTINUE;
}

static void read_return(Reader *reader, Step *step UNUSED, Value fields)
{
    if (has_field(reader, fields, "expr") || has_field(reader, fields, "retvarno")) {
        error_raise(reader->backend, SQLSTATE_DATATYPE_MISMATCH,
                    "RETURN cannot have a parameter in function returning void");
    }
}

static void read_diagnostics(Reader *reader, Step *step, Value fields)
{
    JsonParts items = list_field(reader, fields, "diag_items");
    for (int i = 0; i < items.count; i++) {
        Value item = fields_of(reader, items.members[i].value);
        if (strcmp(text_field(reader, item, "kind"), "ROW_COUNT") != 0) {
            refuse(reader, "GET DIAGNOSTICS of anything but ROW_COUNT");
        }
        add_target(reader, step, item, "target");
    }
}

static void read_raise(Reader *reader, Step *step, Value fields)
{
    static const Severity BY_LEVEL[] = {
        [14] = SEVERITY_DEBUG,  [15] = SEVERITY_LOG,     [17] = SEVERITY_INFO,
        [18] = SEVERITY_NOTICE, [19] = SEVERITY_WARNING, [21] = SEVERITY_ERROR,
    };
    step->severity = BY_LEVEL[number_field(reader, fields, "elog_level")];
    step->sqlstate = text_field(reader, fields, "condname");
    step->message = text_field(reader, fields, "message");
    read_arguments(reader, step, fields);

    JsonParts options = list_field(reader, fields, "options");
    if (step->sqlstate == NULL && step->message == NULL && options.count == 0) {
        refuse(reader, "RAISE without parameters");
    }
    for (int i = 0; i < options.count; i++) {
        Value option = fields_of(reader, options.members[i].value);
        int kind = number_field(reader, option, "opt_type");
        if (kind >= RAISE_OPTION_COUNT) {
            refuse(reader, "a RAISE option other than ERRCODE, MESSAGE, DETAIL and HINT");
        }
        if (step->options[kind] != NULL || (kind == RAISE_CODE && step->sqlstate != NULL) ||
            (kind == RAISE_MESSAGE && step->message != NULL)) {
            error_raise(reader->backend, SQLSTATE_SYNTAX_ERROR, "RAISE option already specified");
        }
        step->options[kind] = expression_field(reader, option, "expr");
    }
}

static void read_assert(Reader *reader, Step *step, Value fields)
{
    step->query = expression_field(reader, fields, "message");
}

static const struct {
    const char *node;
    StepKind kind;
    void (*read)(Reader *reader, Step *step, Value fields);
    const char *refused_as;
} STATEMENTS[] = {
    {"block", STEP_BLOCK, .read = read_block},
    {"assign", STEP_ASSIGN, .read = read_assignment},
    {"if", STEP_IF, .read = read_if},
    {"loop", .kind = STEP_LOOP},
    {"while", .kind = STEP_LOOP},
    {"fori", STEP_FOR_NUMBERS, .read = read_for_numbers},
    {"fors", STEP_FOR_ROWS, .read = read_query},
    {"dynfors", STEP_FOR_ROWS, .read = read_execute},
    {"foreach_a", STEP_FOREACH, .read = read_foreach},
    {"exit", STEP_EXIT, .read = read_exit},
    {"return", STEP_RETURN, .read = read_return},
    {"execsql", STEP_QUERY, .read = read_query},
    {"dynexecute", STEP_QUERY, .read = read_execute},
    {"call", STEP_QUERY, .read = read_call},
    {"perform", STEP_PERFORM, .read = read_query},
    {"getdiag", STEP_ROW_COUNT, .read = read_diagnostics},
    {"raise", STEP_RAISE, .read = read_raise},
    {"assert", STEP_ASSERT, .read = read_assert},
    {"case", .refused_as = "the CASE statement"},
    {"commit", .refused_as = "COMMIT"},
    {"rollback", .refused_as = "ROLLBACK"},
};

static const Step *read_step(Reader *reader, Value node)
{
    backend_check_stack(reader->backend);
    backend_check_interrupts(reader->backend);
    JsonMember only = jsonb_split(reader->arena, node).members[0];
    const char *name = value_to_string(reader->arena, only.key) + strlen("PLpgSQL_stmt_");
    for (int i = 0; i < ARRAY_LENGTH(STATEMENTS); i++) {
        if (strcmp(STATEMENTS[i].node, name) != 0) {
            continue;
        }
        if (STATEMENTS[i].refused_as != NULL) {
            refuse(reader, STATEMENTS[i].refused_as);
        }
        Step *step = ARENA_NEW(reader->arena, Step);
        step->kind = STATEMENTS[i].kind;
        step->line = number_field(reader, only.value, "lineno");
        step->label = text_field(reader, only.value, "label");
        step->condition = expression_field(reader, only.value, "cond");
        if (STATEMENTS[i].read != NULL) {
            STATEMENTS[i].read(reader, step, only.value);
        }
        if (step->kind != STEP_IF) {
            step->body = read_steps(reader, only.value, "body");
        }
        return step;
    }
    refuse(reader, "a cursor");
}

/* Whether a statement or a declaration can start after this token. */
static bool precedes_statement(const char *body, const PgQuery__ScanToken *token)
{
    static const char *const WORDS[] = {";", ">>", "begin", "declare", "else", "loop", "then"};
    for (int i = 0; token != NULL && i < ARRAY_LENGTH(WORDS); i++) {
        if (is_word(body, token, WORDS[i])) {
            return true;
        }
    }
    return token == NULL;
}

/* Counts the declarations, and stops what the library would misread or not survive. */
static void survey_tokens(Reader *reader, const char *body)
{
    const PgQuery__ScanResult *scanned = parse_tokens(reader->backend, reader->arena, body);
    const PgQuery__ScanToken *previous = NULL;
    int declarations = -1; /* While outside a DECLARE section. */
    int depth = 0;
    for (size_t i = 0; i < scanned->n_tokens; i++) {
        const PgQuery__ScanToken *token = scanned->tokens[i];
        if (token->token == PG_QUERY__TOKEN__SQL_COMMENT ||
            token->token == PG_QUERY__TOKEN__C_COMMENT) {
            continue;
        }
        bool is_first = precedes_statement(body, previous);
        bool follows_end = previous != NULL && is_word(body, previous, "end");
        if (previous == NULL && body[token->start] == '#') {
            refuse(reader, "a # option");
        } else if (declarations >= 0 && is_word(body, token, "for")) {
            refuse(reader, is_word(body, previous, "alias") ? "ALIAS" : "a cursor");
        } else if (is_first && is_word(body, token, "declare") && declarations < 0) {
            declarations = 0;
        } else if (is_word(body, token, ";") && declarations >= 0) {
            declarations++;
        } else if (is_first && is_word(body, token, "begin")) {
            oid_list_append(reader->arena, &reader->declaration_counts,
                            declarations < 0 ? 0 : declarations);
            declarations = -1;
            depth++;
        } else if (is_first && is_word(body, token, "if")) {
            depth++;
        } else if (is_word(body, token, "loop") || is_word(body, token, "case")) {
            depth += follows_end ? 0 : 1;
        } else if (is_word(body, token, "end") && depth > 0) {
            depth--;
        }
        if (depth > PROCEDURE_MAX_DEPTH) {
            error_raise(reader->backend, SQLSTATE_STATEMENT_TOO_COMPLEX,
                        "a DO block can be nested at most %d levels deep", PROCEDURE_MAX_DEPTH);
        }
        previous = token;
    }
}

static const char *body_of(Backend *backend, const PgQuery__DoStmt *statement)
{
    const char *body = NULL;
    for (size_t i = 0; i < statement->n_args; i++) {
        const PgQuery__DefElem *option = statement->args[i]->def_elem;
        const char *text = node_string(option->arg);
        if (strcmp(option->defname, "as") != 0) {
            if (strcmp(text, "plpgsql") != 0) {
                error_unsupported(backend, "a DO block in a language other than plpgsql");
            }
        } else if (body != NULL) {
            error_raise(backend, SQLSTATE_SYNTAX_ERROR, "conflicting or redundant options");
        } else {
            body = text;
        }
    }
    if (body == NULL) {
        error_raise(backend, SQLSTATE_SYNTAX_ERROR, "no inline code specified");
    }
    return body;
}

Procedure procedure_parse(Backend *backend, Arena *arena, const PgQuery__Node *statement)
{
    Reader reader = {backend, arena, .last_declared = VARIABLE_FOUND};
    const char *body = body_of(backend, statement->do_stmt);
    survey_tokens(&reader, body);
    Value list = jsonb_from_text(backend, arena, parse_procedure_as_json(backend, arena, body));
    Value fields = fields_of(&reader, jsonb_split(arena, list).members[0].value);

    JsonParts entries = list_field(&reader, fields, "datums");
    reader.variable_count = entries.count;
    reader.variables = ARENA_NEW_ARRAY(arena, Variable, entries.count);
    for (int i = 0; i < entries.count; i++) {
        reader.variables[i].number = i;
        read_variable(&reader, fields_of(&reader, entries.members[i].value), &reader.variables[i]);
    }
    const Step *block = read_step(&reader, field(&reader, fields, "action"));
    if (reader.blocks_read != reader.declaration_counts.count) {
        raise_lost_declarations(&reader);
    }
    return (Procedure){block, reader.variables, reader.variable_count, reader.embedded_count};
}
