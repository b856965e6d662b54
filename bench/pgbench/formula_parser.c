/* formula_parser.c: reads pgbench's expressions, by precedence climbing. */
#include "bench/base/program.h"
#include "bench/pgbench/formula_tree.h"
#include "engine/base/text_buffer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    DEEPEST_NESTING = 200,
    PRECEDENCE_OF_NOT = 3,
    PRECEDENCE_OF_SIGN = 7
};

/* A symbol comes before any that is the start of it. */
static const struct {
    const char *symbol;
    int precedence;
    Operation operation;
} OPERATORS[] = {
    {"or", 1, OPERATION_OR},        {"and", 2, OPERATION_AND},
    {"=", 4, OPERATION_EQUAL},      {"<>", 4, OPERATION_NOT_EQUAL},
    {"!=", 4, OPERATION_NOT_EQUAL}, {"<=", 4, OPERATION_LESS_OR_EQUAL},
    {"<", 4, OPERATION_LESS},       {">=", 4, OPERATION_GREATER_OR_EQUAL},
    {">", 4, OPERATION_GREATER},    {"+", 5, OPERATION_ADD},
    {"-", 5, OPERATION_SUBTRACT},   {"*", 6, OPERATION_MULTIPLY},
    {"/", 6, OPERATION_DIVIDE},     {"%", 6, OPERATION_MODULO},
};

static const struct {
    const char *name;
    int operand_count;
    Operation operation;
} FUNCTIONS[] = {
    {"abs", 1, OPERATION_ABS},
    {"double", 1, OPERATION_DOUBLE},
    {"greatest", 2, OPERATION_GREATEST},
    {"int", 1, OPERATION_INT},
    {"least", 2, OPERATION_LEAST},
    {"mod", 2, OPERATION_MODULO},
    {"random", 2, OPERATION_RANDOM},
    {"random_exponential", 3, OPERATION_RANDOM_EXPONENTIAL},
    {"random_gaussian", 3, OPERATION_RANDOM_GAUSSIAN},
    {"sqrt", 1, OPERATION_SQRT},
};

typedef struct Parser {
    Arena *arena;
    const char *rest;
    List *variables;
    const char *origin;
    int depth;
} Parser;

static const Formula *parse_above(Parser *parser, int precedence);

static void skip_blanks(Parser *parser)
{
    parser->rest += strspn(parser->rest, " \t");
}

static bool accept(Parser *parser, const char *token)
{
    skip_blanks(parser);
    size_t length = strlen(token);
    bool is_word = isalpha((unsigned char)*token);
    if (strncasecmp(parser->rest, token, length) != 0 ||
        (is_word && variable_name_length(parser->rest) != length)) {
        return false;
    }
    parser->rest += length;
    return true;
}

static void expect(Parser *parser, const char *token)
{
    if (!accept(parser, token)) {
        program_fail("%s: expected \"%s\" at \"%s\"", parser->origin, token, parser->rest);
    }
}

static Formula *create(Parser *parser, Operation operation, const Formula *left,
                       const Formula *right)
{
    Formula formula = {.operation = operation, .operands = {left, right}};
    return arena_copy(parser->arena, &formula, sizeof(formula));
}

static const Formula *constant(Parser *parser, Number number)
{
    Formula *formula = create(parser, OPERATION_CONSTANT, NULL, NULL);
    formula->constant = number;
    return formula;
}

/* What follows a WHEN. */
static const Formula *parse_case(Parser *parser)
{
    Formula *formula = create(parser, OPERATION_CASE, parse_above(parser, 0), NULL);
    expect(parser, "then");
    formula->operands[1] = parse_above(parser, 0);
    if (accept(parser, "when")) {
        formula->operands[2] = parse_case(parser);
        return formula;
    }
    expect(parser, "else");
    formula->operands[2] = parse_above(parser, 0);
    expect(parser, "end");
    return formula;
}

static const Formula *parse_operands(Parser *parser, Operation operation, int count)
{
    Formula *formula = create(parser, operation, NULL, NULL);
    for (int i = 0; i < count; i++) {
        expect(parser, i == 0 ? "(" : ",");
        formula->operands[i] = parse_above(parser, 0);
    }
    bool takes_more = operation == OPERATION_LEAST || operation == OPERATION_GREATEST;
    while (takes_more && accept(parser, ",")) {
        formula = create(parser, operation, formula, parse_above(parser, 0));
    }
    expect(parser, ")");
    return formula;
}

static const Formula *parse_call(Parser *parser)
{
    TextBuffer names = text_buffer(parser->arena);
    for (int i = 0; i < ARRAY_LENGTH(FUNCTIONS); i++) {
        if (accept(parser, FUNCTIONS[i].name)) {
            return parse_operands(parser, FUNCTIONS[i].operation, FUNCTIONS[i].operand_count);
        }
        text_buffer_format(&names, "%s%s", i == 0 ? "" : ", ", FUNCTIONS[i].name);
    }
    program_fail("%s: expected a number, a :variable or a function at \"%s\"; the functions are %s",
                 parser->origin, parser->rest, names.data);
}

static const char *take(Parser *parser, size_t length)
{
    parser->rest += length;
    return arena_copy_substring(parser->arena, parser->rest - length, length);
}

static const Formula *parse_leaf(Parser *parser)
{
    if (*parser->rest == ':' && variable_name_length(parser->rest + 1) > 0) {
        parser->rest++;
        Formula *formula = create(parser, OPERATION_VARIABLE, NULL, NULL);
        formula->variable = variable_find(parser->arena, parser->variables,
                                          take(parser, variable_name_length(parser->rest)));
        return formula;
    }
    if (!isdigit((unsigned char)*parser->rest)) {
        return parse_call(parser);
    }
    char *end;
    strtod(parser->rest, &end);
    Variable literal;
    variable_set_text(&literal, take(parser, end - parser->rest));
    return constant(parser, literal.number);
}

static const Formula *parse_operand(Parser *parser)
{
    const Formula *zero = constant(parser, (Number){0});
    if (accept(parser, "(")) {
        const Formula *inner = parse_above(parser, 0);
        expect(parser, ")");
        return inner;
    }
    if (accept(parser, "-")) {
        return create(parser, OPERATION_SUBTRACT, zero, parse_above(parser, PRECEDENCE_OF_SIGN));
    }
    if (accept(parser, "not")) {
        return create(parser, OPERATION_EQUAL, zero, parse_above(parser, PRECEDENCE_OF_NOT));
    }
    if (accept(parser, "case")) {
        expect(parser, "when");
        return parse_case(parser);
    }
    if (accept(parser, "true")) {
        return constant(parser, (Number){.integer = 1});
    }
    return accept(parser, "false") ? zero : parse_leaf(parser);
}

static const Formula *parse_above(Parser *parser, int precedence)
{
    if (++parser->depth > DEEPEST_NESTING) {
        program_fail("%s: the expression is nested too deeply", parser->origin);
    }
    const Formula *formula = parse_operand(parser);
    for (int i = 0; i < ARRAY_LENGTH(OPERATORS); i++) {
        if (OPERATORS[i].precedence > precedence && accept(parser, OPERATORS[i].symbol)) {
            const Formula *right = parse_above(parser, OPERATORS[i].precedence);
            formula = create(parser, OPERATORS[i].operation, formula, right);
            i = -1;
        }
    }
    parser->depth--;
    return formula;
}

const Formula *formula_parse(Arena *arena, const char *text, List *variables, const char *origin)
{
    Parser parser = {arena, text, variables, origin, 0};
    const Formula *formula = parse_above(&parser, 0);
    skip_blanks(&parser);
    if (*parser.rest != '\0') {
        program_fail("%s: unexpected \"%s\" after the expression", origin, parser.rest);
    }
    return formula;
}
