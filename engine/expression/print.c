/* print.c: expression trees as SQL. In PostgreSQL: ruleutils.c's get_rule_expr. */
#include "engine/expression/tree.h"

#include "engine/types/quote.h"
#include "engine/types/scan.h"

typedef struct Printer {
    Backend *backend;
    ExpressionNamer name;
    void *context;
    TextBuffer *output;
    const Expression *operand;   /* The value of the nearest LET. */
    const struct Printer *outer; /* What prints that value. */
} Printer;

static void print(const Printer *printer, const Expression *node);

static void put(const Printer *printer, const char *text)
{
    text_buffer_append(printer->output, text);
}

static void print_arguments(const Printer *printer, const Expression *node, const char *before,
                            const char *between, const char *after)
{
    put(printer, before);
    for (int i = 0; i < node->argument_count; i++) {
        put(printer, i > 0 ? between : "");
        print(printer, node->arguments[i]);
    }
    put(printer, after);
}

static void print_cast_to(const Printer *printer, Type type)
{
    /* A plain "character" would read back as character(1). */
    bool is_unlimited_char = type.id == TYPE_BPCHAR && type.modifier == NO_MODIFIER;
    put(printer, "::");
    put(printer, is_unlimited_char ? "bpchar" : type_format(printer->output->arena, type));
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
    const char *before = node->argument_count == 1 ? arena_format(arena, "(%s ", symbol) : "(";
    print_arguments(printer, node, before, arena_format(arena, " %s ", symbol), ")");
}

static void print_function(const Printer *printer, const Expression *node)
{
    const char *name = node->function->name;
    if (function_is_cast(node->function)) {
        print_arguments(printer, node, "(", "", ")");
        print_cast_to(printer, node->type);
    } else if (strcmp(name, "[]") == 0) {
        print_arguments(printer, node, "(", ")[", "]");
    } else if (!ascii_is_letter(name[0])) {
        print_operator(printer, node, name);
    } else if (strcmp(name, "current_date") == 0) {
        put(printer, "CURRENT_DATE");
    } else {
        bool has_star = node->function->aggregate != NULL && node->argument_count == 0;
        put(printer, name);
        print_arguments(printer, node, has_star ? "(*" : "(", ", ", ")");
    }
}

/* Prints one of the IS tests, or returns false for any other node. */
static bool print_test(const Printer *printer, const Expression *node, bool is_negated)
{
    switch (node->kind) {
    case EXPRESSION_IS_NULL:
        print_arguments(printer, node, "(", "", is_negated ? " IS NOT NULL)" : " IS NULL)");
        return true;
    case EXPRESSION_IS_TRUE:
        print_arguments(printer, node, "(", "", is_negated ? " IS NOT TRUE)" : " IS TRUE)");
        return true;
    case EXPRESSION_IS_FALSE:
        print_arguments(printer, node, "(", "", is_negated ? " IS NOT FALSE)" : " IS FALSE)");
        return true;
    default:
        return false;
    }
}

static void print_compare_array(const Printer *printer, const Expression *node)
{
    const char *between = arena_format(printer->output->arena, " %s %s (",
                                       comparison_symbol(node->compare.comparison),
                                       node->compare.needs_all ? "ALL" : "ANY");
    print_arguments(printer, node, "(", between, "))");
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

static void print_let(const Printer *printer, const Expression *node)
{
    Printer inner = *printer;
    inner.operand = node->arguments[0];
    inner.outer = printer;
    print(&inner, node->arguments[1]);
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
        print_arguments(printer, node, "(", node->kind == EXPRESSION_OR ? " OR " : " AND ", ")");
        break;
    case EXPRESSION_NOT:
        if (!print_test(printer, node->arguments[0], true)) {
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
    case EXPRESSION_LET:
        print_let(printer, node);
        break;
    case EXPRESSION_OPERAND:
        print(printer->outer, printer->operand);
        break;
    case EXPRESSION_COALESCE:
        print_arguments(printer, node, "COALESCE(", ", ", ")");
        break;
    case EXPRESSION_ARRAY:
        print_arguments(printer, node, "ARRAY[", ", ", "]");
        break;
    }
}

void expression_print(Backend *backend, const Expression *tree, ExpressionNamer name, void *context,
                      TextBuffer *output)
{
    print(&(Printer){.backend = backend, .name = name, .context = context, .output = output}, tree);
}
