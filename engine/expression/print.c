/* print.c: expression trees as SQL. In PostgreSQL: ruleutils.c's get_rule_expr. */
#include "engine/expression/tree.h"

#include "engine/types/quote.h"
#include "engine/types/scan.h"

typedef struct Printer {
    Backend *backend;
    ExpressionNamer name;
    void *context;
    TextBuffer *output;
    bool is_pretty; /* Brackets stand only where they help, rather than around each operation. */
    const Expression *operand;   /* The value of the nearest LET. */
    const struct Printer *outer; /* What prints that value. */
} Printer;

static void print(const Printer *printer, const Expression *node);

static void put(const Printer *printer, const char *text)
{
    text_buffer_append(printer->output, text);
}

static void print_cast_to(const Printer *printer, Type type)
{
    /* A plain "character" would read back as character(1). */
    bool is_unlimited_char = type.id == TYPE_BPCHAR && type.modifier == NO_MODIFIER;
    put(printer, "::");
    put(printer,
        is_unlimited_char ? "bpchar" : type_format(printer->backend, printer->output->arena, type));
}

static bool is_operator(const Expression *node)
{
    return node->kind == EXPRESSION_FUNCTION && !function_is_cast(node->function) &&
           !ascii_is_letter(node->function->name[0]) && strcmp(node->function->name, "[]") != 0;
}

static bool is_cast(const Expression *node)
{
    return node->kind == EXPRESSION_FUNCTION && function_is_cast(node->function);
}

static bool is_test(const Expression *node)
{
    return node->kind == EXPRESSION_IS_NULL || node->kind == EXPRESSION_IS_TRUE ||
           node->kind == EXPRESSION_IS_FALSE;
}

/* NOT over one of the IS tests is printed as the test's negative form. */
static bool is_connective(const Expression *node)
{
    return node->kind == EXPRESSION_AND || node->kind == EXPRESSION_OR ||
           (node->kind == EXPRESSION_NOT && !is_test(node->arguments[0]));
}

/* 1 for adding, 2 for multiplying, and 0 for all else. */
static int arithmetic_precedence(const Expression *node)
{
    if (!is_operator(node) || node->argument_count != 2 || node->function->name[1] != '\0') {
        return 0;
    }
    if (strchr("+-", node->function->name[0]) != NULL) {
        return 1;
    }
    return strchr("*/%", node->function->name[0]) != NULL ? 2 : 0;
}

/* In the pretty form. It trusts the reader with the precedence of arithmetic, AND and OR alone. */
static bool needs_brackets(const Expression *operand, const Expression *parent)
{
    if (operand->kind == EXPRESSION_LET) {
        return needs_brackets(operand->arguments[1], parent);
    }
    if (is_connective(operand)) {
        return parent->kind != EXPRESSION_OR &&
               (parent->kind != EXPRESSION_AND || operand->kind == EXPRESSION_OR);
    }
    int inner = arithmetic_precedence(operand);
    int outer = arithmetic_precedence(parent);
    if (inner > 0 && outer > 0) {
        return inner < outer || (inner == outer && operand != parent->arguments[0]);
    }
    bool is_operation = is_operator(operand) || is_test(operand) ||
                        operand->kind == EXPRESSION_NOT || operand->kind == EXPRESSION_COMPARE ||
                        operand->kind == EXPRESSION_IS_DISTINCT;
    return is_operation ? !is_connective(parent) : operand->kind == EXPRESSION_COMPARE_ARRAY;
}

static void print_bracketed(const Printer *printer, const Expression *node, bool has_brackets)
{
    put(printer, has_brackets ? "(" : "");
    print(printer, node);
    put(printer, has_brackets ? ")" : "");
}

static void print_cast(const Printer *printer, const Expression *operand, Type type)
{
    Expression cast = {.kind = EXPRESSION_CONSTANT};
    print_bracketed(printer, operand, !printer->is_pretty || needs_brackets(operand, &cast));
    print_cast_to(printer, type);
}

/* PostgreSQL has no comparison of varchar, and shows its cast to text. */
static void print_operand(const Printer *printer, const Expression *operand,
                          const Expression *parent)
{
    if (operand->kind == EXPRESSION_OPERAND) {
        print_operand(printer->outer, printer->operand, parent);
    } else if (operand->type.id == TYPE_VARCHAR && !is_test(parent)) {
        print_cast(printer, operand, type_plain(TYPE_TEXT));
    } else {
        print_bracketed(printer, operand, printer->is_pretty && needs_brackets(operand, parent));
    }
}

static void print_operation(const Printer *printer, const Expression *node, const char *before,
                            const char *between, const char *after)
{
    put(printer, printer->is_pretty ? "" : "(");
    put(printer, before);
    for (int i = 0; i < node->argument_count; i++) {
        put(printer, i > 0 ? between : "");
        print_operand(printer, node->arguments[i], node);
    }
    put(printer, after);
    put(printer, printer->is_pretty ? "" : ")");
}

static void print_constant(const Printer *printer, const Expression *node)
{
    TypeId type = node->type.id;
    if (node->constant.is_null) {
        put(printer, "NULL");
    } else if (type == TYPE_BOOL) {
        put(printer, value_is_true(node->constant) ? "true" : "false");
        return;
    } else {
        char *text = type_to_string(printer->backend, printer->output->arena, type, node->constant);
        bool shows_its_type = type == TYPE_INT4 || (type == TYPE_NUMERIC && strchr(text, '.'));
        if (shows_its_type && text[0] != '-') {
            put(printer, text);
            return;
        }
        quote_text(value_from_string(text), printer->output);
    }
    if (type != TYPE_UNKNOWN) {
        print_cast_to(printer, node->type);
    }
}

static void print_operator(const Printer *printer, const Expression *node, const char *symbol)
{
    Arena *arena = printer->output->arena;
    const char *before = node->argument_count == 1 ? arena_format(arena, "%s ", symbol) : "";
    print_operation(printer, node, before, arena_format(arena, " %s ", symbol), "");
}

/* A cast that changes no value takes no node in a call, but PostgreSQL shows it. */
static void print_arguments(const Printer *printer, const Expression *node, const char *before,
                            const char *after)
{
    bool is_call = node->kind == EXPRESSION_FUNCTION;
    put(printer, before);
    for (int i = 0; i < node->argument_count; i++) {
        const Expression *argument = node->arguments[i];
        TypeId declared = is_call ? function_declared_type(node->function, i) : TYPE_ANY;
        put(printer, i > 0 ? ", " : "");
        if (declared == TYPE_TEXT && argument->type.id == TYPE_VARCHAR) {
            print_cast(printer, argument, type_plain(TYPE_TEXT));
        } else if (declared == TYPE_ELEMENT && node->function->result == TYPE_ELEMENT &&
                   argument->type.id != node->type.id) {
            print_cast(printer, argument, type_plain(node->type.id));
        } else {
            print(printer, argument);
        }
    }
    put(printer, after);
}

static void print_call(const Printer *printer, const Expression *node)
{
    /* These are SQL's own syntax, and so are in capitals. */
    static const char *const KEYWORDS[] = {
        "CURRENT_DATE", "CURRENT_TIMESTAMP", "LOCALTIMESTAMP", "CURRENT_USER",
        "SESSION_USER", "GREATEST",          "LEAST",
    };
    const char *name = node->function->name;
    for (int i = 0; i < ARRAY_LENGTH(KEYWORDS); i++) {
        name = strcasecmp(name, KEYWORDS[i]) == 0 ? KEYWORDS[i] : name;
    }
    bool is_keyword = name != node->function->name;
    put(printer, is_keyword ? name : quote_name(printer->output->arena, name));
    if (!is_keyword || node->argument_count > 0) {
        bool has_star = node->function->aggregate != NULL && node->argument_count == 0;
        print_arguments(printer, node, has_star ? "(*" : "(", ")");
    }
}

static void print_function(const Printer *printer, const Expression *node)
{
    const char *name = node->function->name;
    const Expression *first = node->argument_count > 0 ? node->arguments[0] : NULL;
    if (is_cast(node)) {
        /* A cast to a type with a modifier is two nodes, and is written as one. */
        bool has_two_steps = is_cast(first) && first->type.id == node->type.id &&
                             first->type.modifier == NO_MODIFIER;
        print_cast(printer, has_two_steps ? first->arguments[0] : first, node->type);
    } else if (is_operator(node)) {
        print_operator(printer, node, name);
    } else if (strcmp(name, "[]") == 0) {
        print_bracketed(printer, first, first->kind != EXPRESSION_COLUMN);
        put(printer, "[");
        print(printer, node->arguments[1]);
        put(printer, "]");
    } else if (strcmp(name, "extract") == 0 && first->kind == EXPRESSION_CONSTANT &&
               !first->constant.is_null) {
        text_buffer_format(printer->output, "EXTRACT(%s FROM ",
                           value_to_string(printer->output->arena, first->constant));
        print(printer, node->arguments[1]);
        put(printer, ")");
    } else {
        print_call(printer, node);
    }
}

static void print_test(const Printer *printer, const Expression *node, bool is_negated)
{
    static const char *const NAMES[] = {
        [EXPRESSION_IS_NULL] = "NULL",
        [EXPRESSION_IS_TRUE] = "TRUE",
        [EXPRESSION_IS_FALSE] = "FALSE",
    };
    const char *test = arena_format(printer->output->arena, " IS %s%s", is_negated ? "NOT " : "",
                                    NAMES[node->kind]);
    print_operation(printer, node, "", "", test);
}

static void print_compare_array(const Printer *printer, const Expression *node)
{
    const Expression *array = node->arguments[1];
    put(printer, printer->is_pretty ? "" : "(");
    print_operand(printer, node->arguments[0], node);
    text_buffer_format(printer->output, " %s %s (", comparison_symbol(node->compare.comparison),
                       node->compare.needs_all ? "ALL" : "ANY");
    if (type_element_of(array->type.id) == TYPE_VARCHAR) {
        print_cast(printer, array, type_plain(TYPE_TEXT_ARRAY));
    } else {
        print(printer, array);
    }
    put(printer, printer->is_pretty ? ")" : "))");
}

static void print_case(const Printer *printer, const Expression *node)
{
    int otherwise = node->argument_count - 1;
    put(printer, "CASE");
    for (int i = 0; i < otherwise; i++) {
        put(printer, i % 2 == 0 ? " WHEN " : " THEN ");
        print(printer, node->arguments[i]);
    }
    put(printer, " ELSE ");
    print(printer, node->arguments[otherwise]);
    put(printer, " END");
}

static void print(const Printer *printer, const Expression *node)
{
    backend_check_stack(printer->backend);
    backend_check_interrupts(printer->backend);
    switch (node->kind) {
    case EXPRESSION_CONSTANT:
        print_constant(printer, node);
        break;
    case EXPRESSION_PARAMETER:
        text_buffer_format(printer->output, "$%d", node->parameter + 1);
        break;
    case EXPRESSION_COLUMN:
    case EXPRESSION_SUBQUERY:
        printer->name(node, printer->context, printer->output);
        break;
    case EXPRESSION_PROGRAM:
        error_panic("a compiled expression cannot be printed");
    case EXPRESSION_FUNCTION:
        print_function(printer, node);
        break;
    case EXPRESSION_COMPARE:
        print_operator(printer, node, comparison_symbol(node->compare.comparison));
        break;
    case EXPRESSION_COMPARE_ARRAY:
        print_compare_array(printer, node);
        break;
    case EXPRESSION_IS_DISTINCT:
        print_operator(printer, node, "IS DISTINCT FROM");
        break;
    case EXPRESSION_AND:
    case EXPRESSION_OR:
        print_operation(printer, node, "", node->kind == EXPRESSION_OR ? " OR " : " AND ", "");
        break;
    case EXPRESSION_NOT:
        if (is_test(node->arguments[0])) {
            print_test(printer, node->arguments[0], true);
        } else {
            print_operator(printer, node, "NOT");
        }
        break;
    case EXPRESSION_IS_NULL:
    case EXPRESSION_IS_TRUE:
    case EXPRESSION_IS_FALSE:
        print_test(printer, node, false);
        break;
    case EXPRESSION_CASE:
        print_case(printer, node);
        break;
    case EXPRESSION_LET: {
        Printer inner = *printer;
        inner.operand = node->arguments[0];
        inner.outer = printer;
        print(&inner, node->arguments[1]);
        break;
    }
    case EXPRESSION_OPERAND:
        print(printer->outer, printer->operand);
        break;
    case EXPRESSION_COALESCE:
        print_arguments(printer, node, "COALESCE(", ")");
        break;
    case EXPRESSION_ARRAY:
        print_arguments(printer, node, "ARRAY[", "]");
        break;
    }
}

void expression_print(Backend *backend, const Expression *tree, ExpressionNamer name, void *context,
                      TextBuffer *output)
{
    print(&(Printer){.backend = backend, .name = name, .context = context, .output = output}, tree);
}

void expression_print_pretty(Backend *backend, const Expression *tree, ExpressionNamer name,
                             void *context, TextBuffer *output)
{
    print(&(Printer){backend, name, context, output, .is_pretty = true}, tree);
}

void expression_print_column(const Expression *node, const char *name, TypeId declared,
                             bool is_pretty, TextBuffer *output)
{
    if (node->type.id == declared) {
        text_buffer_append(output, name);
    } else {
        text_buffer_format(output, is_pretty ? "%s::%s" : "(%s)::%s", name,
                           type_name(node->type.id));
    }
}
