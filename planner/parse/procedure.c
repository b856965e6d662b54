/*
 * procedure.c: turns libpg_query's account of a DO block, which is JSON, into steps.
 *
 * That account lists all variables in the order in which they are declared, but not which block
 * declares which. So the tokens are read too, to count the declarations before each BEGIN.
 */
#include "planner/parse/procedure.h"

#include "planner/parse/parse_nodes.h"

#include <strings.h>
#include <yajl/yajl_tree.h>

/* The only way for the tokens and the account to disagree about the declarations. */
static const char LOST_DECLARATIONS[] = "BEGIN or DECLARE as a name";

enum {
    TREE_BYTES_PER_CHARACTER = 10 /* What yajl is taken to need for each byte of JSON. */
};

typedef struct DoReader {
    Backend *backend;
    Arena *arena;
    Variable *variables; /* By the library's numbers. Those of its other entries have no name. */
    int variable_count;
    int last_declared;
    OidList declaration_counts; /* For each BEGIN. */
    int blocks_read;
    int embedded_count;
} DoReader;

typedef struct yajl_val_s JsonNode;

/*
 * A node is an object of one member, whose key is the kind and whose value has the fields. The
 * library leaves out a field that is false, zero or empty. Such a one is NULL here.
 */
static JsonNode *field(JsonNode *object, const char *name)
{
    bool is_node = YAJL_IS_OBJECT(object) && object->u.object.len == 1 &&
                   strncmp(object->u.object.keys[0], "PLpgSQL_", strlen("PLpgSQL_")) == 0;
    JsonNode *fields = is_node ? object->u.object.values[0] : object;
    return yajl_tree_get(fields, (const char *[]){name, NULL}, yajl_t_any);
}

static List list_field(JsonNode *object, const char *name)
{
    JsonNode *list = field(object, name);
    return list == NULL ? (List){0}
                        : (List){(void **)list->u.array.values, (int)list->u.array.len, 0};
}

static const char *text_field(JsonNode *object, const char *name)
{
    JsonNode *text = field(object, name);
    return YAJL_GET_STRING(text);
}

static int number_field(JsonNode *object, const char *name)
{
    JsonNode *number = field(object, name);
    return number == NULL ? 0 : (int)YAJL_GET_INTEGER(number);
}

_Noreturn static void refuse(const DoReader *reader, const char *what)
{
    error_unsupported(reader->backend, "%s in a DO block", what);
}

static const Embedded *embed(DoReader *reader, const char *sql)
{
    Embedded embedded = {sql, reader->embedded_count++};
    return arena_copy(reader->arena, &embedded, sizeof embedded);
}

static const Embedded *read_expression(DoReader *reader, JsonNode *node)
{
    const char *sql = text_field(node, "query");
    return sql == NULL ? NULL : embed(reader, arena_format(reader->arena, "SELECT %s", sql));
}

static bool is_word(const char *sql, const PgQuery__ScanToken *token, const char *word)
{
    size_t length = token->end - token->start;
    return length == strlen(word) && strncasecmp(sql + token->start, word, length) == 0;
}

static void read_variable(DoReader *reader, JsonNode *fields, Variable *variable)
{
    const char *type = text_field(field(fields, "datatype"), "typname");
    if (type == NULL) {
        return;
    }
    if (field(fields, "cursor_explicit_expr") != NULL) {
        refuse(reader, "a cursor");
    }
    if (strchr(type, '%') != NULL) {
        refuse(reader, "%TYPE or %ROWTYPE");
    }
    variable->name = text_field(fields, "refname");
    variable->is_not_null = field(fields, "notnull") != NULL;
    variable->initial = read_expression(reader, field(fields, "default_val"));

    /* The library names no type for FOUND, nor for the variable of a FOR over numbers. */
    if (strcmp(type, "UNKNOWN") == 0) {
        type = variable->number == VARIABLE_FOUND ? "boolean" : "integer";
    }
    if (!is_word(type, parse_tokens(reader->backend, reader->arena, type)->tokens[0], "record")) {
        variable->type =
            embed(reader, arena_format(reader->arena, "SELECT CAST(NULL AS %s\n)", type));
    } else if (variable->initial != NULL) {
        refuse(reader, "a record with a default");
    }
}

static void declare(DoReader *reader, DoStep *step, int count)
{
    while (step->variables.count < count) {
        if (++reader->last_declared >= reader->variable_count) {
            refuse(reader, LOST_DECLARATIONS);
        }
        Variable *variable = &reader->variables[reader->last_declared];
        if (variable->name != NULL) {
            variable->label = step->label;
            list_append(reader->arena, &step->variables, variable);
        }
    }
}

static void add_target(DoReader *reader, DoStep *step, JsonNode *fields, const char *name)
{
    int number = number_field(fields, name);
    if (number < 0 || number > reader->last_declared || reader->variables[number].name == NULL) {
        refuse(reader, "this target of an assignment");
    }
    list_append(reader->arena, &step->targets, &reader->variables[number]);
}

static const DoStep *read_step(DoReader *reader, JsonNode *node);

static List read_steps(DoReader *reader, JsonNode *fields, const char *name)
{
    List steps = {0};
    List nodes = list_field(fields, name);
    list_for_each (JsonNode, node, &nodes) {
        list_append(reader->arena, &steps, read_step(reader, node));
    }
    return steps;
}

static void read_block(DoReader *reader, DoStep *step)
{
    /* A block without a line is one that the library has put around the whole. */
    if (step->line > 0) {
        if (reader->blocks_read == reader->declaration_counts.count) {
            refuse(reader, LOST_DECLARATIONS);
        }
        declare(reader, step, (int)reader->declaration_counts.items[reader->blocks_read++]);
    }
}

/* The library gives the whole statement as the expression. */
static void read_assignment(DoReader *reader, DoStep *step, JsonNode *fields)
{
    add_target(reader, step, fields, "varno");
    const char *sql = text_field(field(fields, "expr"), "query");
    const PgQuery__ScanResult *scanned = parse_tokens(reader->backend, reader->arena, sql);
    for (size_t i = 0; i < scanned->n_tokens && !is_word(sql, scanned->tokens[i], "["); i++) {
        if (is_word(sql, scanned->tokens[i], ":=") || is_word(sql, scanned->tokens[i], "=")) {
            step->query = embed(
                reader, arena_format(reader->arena, "SELECT %s", sql + scanned->tokens[i]->end));
            break;
        }
    }
    if (step->query == NULL || ((const Variable *)step->targets.items[0])->type == NULL) {
        refuse(reader, "assignment to an element or a record");
    }
}

static void read_if(DoReader *reader, DoStep *step, JsonNode *fields)
{
    step->body = read_steps(reader, fields, "then_body");
    List alternatives = list_field(fields, "elsif_list");
    list_for_each (JsonNode, alternative, &alternatives) {
        DoStep *next = ARENA_NEW(reader->arena, DoStep);
        *next = (DoStep){.kind = STEP_IF, .line = step->line};
        next->condition = read_expression(reader, field(alternative, "cond"));
        next->body = read_steps(reader, alternative, "stmts");
        list_append(reader->arena, &step->otherwise, next);
        step = next;
    }
    step->otherwise = read_steps(reader, fields, "else_body");
}

static void read_for_numbers(DoReader *reader, DoStep *step, JsonNode *fields)
{
    static const char *const BOUNDS[] = {"lower", "upper", "step"};
    for (int i = 0; i < ARRAY_LENGTH(BOUNDS) && field(fields, BOUNDS[i]) != NULL; i++) {
        list_append(reader->arena, &step->arguments,
                    read_expression(reader, field(fields, BOUNDS[i])));
    }
    step->is_reverse = field(fields, "reverse") != NULL;
    declare(reader, step, 1);
}

/* Any step that runs a statement, whether that is written out or given to EXECUTE. */
static void read_query(DoReader *reader, DoStep *step, JsonNode *fields, JsonNode *query)
{
    step->query = step->is_dynamic ? read_expression(reader, query)
                                   : embed(reader, text_field(query, "query"));
    step->is_strict = field(fields, "strict") != NULL;
    JsonNode *row = field(fields, step->kind == STEP_FOR_ROWS ? "var" : "target");
    List targets = list_field(row, "fields");
    list_for_each (JsonNode, target, &targets) {
        add_target(reader, step, target, "varno");
    }
}

static void read_diagnostics(DoReader *reader, DoStep *step, JsonNode *fields)
{
    List items = list_field(fields, "diag_items");
    list_for_each (JsonNode, item, &items) {
        if (strcmp(text_field(item, "kind"), "ROW_COUNT") != 0) {
            refuse(reader, "GET DIAGNOSTICS of anything but ROW_COUNT");
        }
        add_target(reader, step, item, "target");
    }
}

static void read_raise(DoReader *reader, DoStep *step, JsonNode *fields)
{
    static const Severity BY_LEVEL[] = {
        [14] = SEVERITY_DEBUG,  [15] = SEVERITY_LOG,     [17] = SEVERITY_INFO,
        [18] = SEVERITY_NOTICE, [19] = SEVERITY_WARNING, [21] = SEVERITY_ERROR,
    };
    step->severity = BY_LEVEL[number_field(fields, "elog_level")];
    step->sqlstate = text_field(fields, "condname");
    step->message = text_field(fields, "message");

    List options = list_field(fields, "options");
    if (step->sqlstate == NULL && step->message == NULL && options.count == 0) {
        refuse(reader, "RAISE without parameters");
    }
    list_for_each (JsonNode, option, &options) {
        int kind = number_field(option, "opt_type");
        if (kind >= RAISE_OPTION_COUNT) {
            refuse(reader, "a RAISE option other than ERRCODE, MESSAGE, DETAIL and HINT");
        }
        if (step->options[kind] != NULL || (kind == RAISE_CODE && step->sqlstate != NULL) ||
            (kind == RAISE_MESSAGE && step->message != NULL)) {
            error_raise(reader->backend, SQLSTATE_SYNTAX_ERROR, "RAISE option already specified");
        }
        step->options[kind] = read_expression(reader, field(option, "expr"));
    }
}

typedef struct StepSyntax {
    const char *node;
    DoStepKind kind;
    const char *query_field;
    const char *refused_as;
    const char *refused_field; /* NULL if the whole statement is refused. */
} StepSyntax;

static const StepSyntax SYNTAXES[] = {
    {"block", STEP_BLOCK, .refused_as = "EXCEPTION", "exceptions"},
    {"assign", .kind = STEP_ASSIGN},
    {"if", .kind = STEP_IF},
    {"loop", .kind = STEP_LOOP},
    {"while", .kind = STEP_LOOP},
    {"fori", .kind = STEP_FOR_NUMBERS},
    {"fors", STEP_FOR_ROWS, .query_field = "query"},
    {"dynfors", STEP_FOR_ROWS, .query_field = "query"},
    {"foreach_a", STEP_FOREACH, .refused_as = "SLICE", "slice"},
    {"exit", .kind = STEP_EXIT},
    {"return", .kind = STEP_RETURN},
    {"execsql", STEP_QUERY, .query_field = "sqlstmt"},
    {"dynexecute", STEP_QUERY, .query_field = "query"},
    {"call", STEP_QUERY, .query_field = "expr", .refused_as = "CALL", "is_call"},
    {"perform", STEP_PERFORM, .query_field = "expr"},
    {"getdiag", .kind = STEP_ROW_COUNT},
    {"raise", .kind = STEP_RAISE},
    {"assert", .kind = STEP_ASSERT},
    {"case", .refused_as = "the CASE statement"},
    {"commit", .refused_as = "COMMIT"},
    {"rollback", .refused_as = "ROLLBACK"},
    {NULL, .refused_as = "a cursor"}, /* All other statements are about those. */
};

static void read_own_fields(DoReader *reader, DoStep *step, JsonNode *fields,
                            const StepSyntax *syntax)
{
    switch (step->kind) {
    case STEP_BLOCK:
        read_block(reader, step);
        break;
    case STEP_ASSIGN:
        read_assignment(reader, step, fields);
        break;
    case STEP_IF:
        read_if(reader, step, fields);
        break;
    case STEP_LOOP:
        break;
    case STEP_FOR_NUMBERS:
        read_for_numbers(reader, step, fields);
        break;
    case STEP_FOREACH:
        add_target(reader, step, fields, "varno");
        step->query = read_expression(reader, field(fields, "expr"));
        break;
    case STEP_EXIT:
    case STEP_CONTINUE:
        step->kind = field(fields, "is_exit") != NULL ? STEP_EXIT : STEP_CONTINUE;
        break;
    case STEP_RETURN:
        if (field(fields, "expr") != NULL || field(fields, "retvarno") != NULL) {
            error_raise(reader->backend, SQLSTATE_DATATYPE_MISMATCH,
                        "RETURN cannot have a parameter in function returning void");
        }
        break;
    case STEP_FOR_ROWS:
    case STEP_QUERY:
    case STEP_PERFORM:
        read_query(reader, step, fields, field(fields, syntax->query_field));
        break;
    case STEP_ROW_COUNT:
        read_diagnostics(reader, step, fields);
        break;
    case STEP_RAISE:
        read_raise(reader, step, fields);
        break;
    case STEP_ASSERT:
        step->query = read_expression(reader, field(fields, "message"));
        break;
    }
}

static const DoStep *read_step(DoReader *reader, JsonNode *node)
{
    backend_check_stack(reader->backend);
    backend_check_interrupts(reader->backend);
    const char *name = node->u.object.keys[0] + strlen("PLpgSQL_stmt_");
    const StepSyntax *syntax = SYNTAXES;
    while (syntax->node != NULL && strcmp(syntax->node, name) != 0) {
        syntax++;
    }
    if (syntax->refused_as != NULL &&
        (syntax->refused_field == NULL || field(node, syntax->refused_field) != NULL)) {
        refuse(reader, syntax->refused_as);
    }

    DoStep *step = ARENA_NEW(reader->arena, DoStep);
    step->kind = syntax->kind;
    step->line = number_field(node, "lineno");
    step->label = text_field(node, "label");
    step->condition = read_expression(reader, field(node, "cond"));
    step->is_dynamic = strncmp(name, "dyn", strlen("dyn")) == 0;
    List arguments = list_field(node, "params");
    list_for_each (JsonNode, argument, &arguments) {
        list_append(reader->arena, &step->arguments, read_expression(reader, argument));
    }
    read_own_fields(reader, step, node, syntax);
    if (step->kind != STEP_IF) {
        step->body = read_steps(reader, node, "body");
    }
    return step;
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
static void survey_tokens(DoReader *reader, const char *body)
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

static void free_tree(void *tree)
{
    yajl_tree_free(tree);
}

Procedure procedure_parse(Backend *backend, Arena *arena, const PgQuery__Node *statement)
{
    DoReader reader = {backend, arena, .last_declared = VARIABLE_FOUND};
    const char *body = body_of(backend, statement->do_stmt);
    survey_tokens(&reader, body);
    Value json = parse_procedure_as_json(backend, arena, body);
    size_t estimate = (size_t)json.length * TREE_BYTES_PER_CHARACTER;
    memory_promise(backend, estimate);
    JsonNode *tree = yajl_tree_parse(json.bytes, NULL, 0);
    memory_end_promise(backend, estimate);
    if (tree == NULL) {
        error_raise(backend, SQLSTATE_OUT_OF_MEMORY, "out of memory");
    }
    arena_on_reset(arena, free_tree, tree);

    JsonNode *fields = tree->u.array.values[0];
    List entries = list_field(fields, "datums");
    reader.variable_count = entries.count;
    reader.variables = ARENA_NEW_ARRAY(arena, Variable, entries.count);
    for (int i = 0; i < entries.count; i++) {
        reader.variables[i].number = i;
        read_variable(&reader, entries.items[i], &reader.variables[i]);
    }
    const DoStep *block = read_step(&reader, field(fields, "action"));
    if (reader.blocks_read != reader.declaration_counts.count) {
        refuse(&reader, LOST_DECLARATIONS);
    }
    return (Procedure){block, reader.variables, reader.variable_count, reader.embedded_count};
}
