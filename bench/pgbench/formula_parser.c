/* formula_parser.c: reads pgbench's expressions, by precedence climbing. */
#include "bench/base/tool.h"
#include "bench/pgbench/formula_tree.h"
#include "engine/base/text_buffer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    LONGEST_FORMULA = 4000, /* Bounds the recursion, here and in the evaluator. */
    PRECEDENCE_OF_NOT = 3,
    PRECEDENCE_OF_BITS = 5,
    PRECEDENCE_OF_SIGN = 8
};

/* A symbol comes before any that is the start of it. */
static const struct {
    const char *symbol;
    int precedence;
    Operation operation;
} OPERATORS[] = {
    {"or", 1, OPERATION_OR},         {"and", 2, OPERATION_AND},
    {"<<", 5, OPERATION_SHIFT_LEFT}, {">>", 5, OPERATION_SHIFT_RIGHT},
    {"=", 4, OPERATION_EQUAL},       {"<>", 4, OPERATION_NOT_EQUAL},
    {"!=", 4, OPERATION_NOT_EQUAL},  {"<=", 4, OPERATION_LESS_OR_EQUAL},
    {"<", 4, OPERATION_LESS},        {">=", 4, OPERATION_GREATER_OR_EQUAL},
    {">", 4, OPERATION_GREATER},     {"&", 5, OPERATION_BIT_AND},
    {"|", 5, OPERATION_BIT_OR},      {"#", 5, OPERATION_BIT_XOR},
    {"+", 6, OPERATION_ADD},         {"-", 6, OPERATION_SUBTRACT},
    {"*", 7, OPERATION_MULTIPLY},    {"/", 7, OPERATION_DIVIDE},
    {"%", 7, OPERATION_MODULO},
};

static const struct {
    const char *name;
    int operand_count;
    Operation operation;
} FUNCTIONS[] = {
    {"abs", 1, OPERATION_ABS},
    {"double", 1, OPERATION_DOUBLE},
    {"exp", 1, OPERATION_EXP},
    {"greatest", 1, OPERATION_GREATEST},
    {"hash", 1, OPERATION_HASH_MURMUR2},
    {"hash_fnv1a", 1, OPERATION_HASH_FNV1A},
    {"hash_murmur2", 1, OPERATION_HASH_MURMUR2},
    {"int", 1, OPERATION_INT},
    {"least", 1, OPERATION_LEAST},
    {"ln", 1, OPERATION_LN},
    {"mod", 2, OPERATION_MODULO},
    {"permute", 2, OPERATION_PERMUTE},
    {"pi", 0, OPERATION_PI},
    {"pow", 2, OPERATION_POWER},
    {"power", 2, OPERATION_POWER},
    {"random", 2, OPERATION_RANDOM},
    {"random_exponential", 3, OPERATION_RANDOM_EXPONENTIAL},
    {"random_gaussian", 3, OPERATION_RANDOM_GAUSSIAN},
    {"random_zipfian", 3, OPERATION_RANDOM_ZIPFIAN},
    {"sqrt", 1, OPERATION_SQRT},
};

typedef struct Parser {
    Arena *arena;
    const char *rest;
    List *variables;
    const char *origin;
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
        tool_fail("%s: expected \"%s\" at \"%s\"", parser->origin, token, parser->rest);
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

static const Formula *variable_named(Parser *parser, const char *name)
{
    Formula *formula = create(parser, OPERATION_VARIABLE, NULL, NULL);
    formula->variable = variable_find(parser->arena, parser->variables, name);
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
    expect(parser, "(");
    for (int i = 0; i < count; i++) {
        expect(parser, i == 0 ? "" : ",");
        formula->operands[i] = parse_above(parser, 0);
    }
    if (operation == OPERATION_HASH_MURMUR2 || operation == OPERATION_HASH_FNV1A ||
        operation == OPERATION_PERMUTE) {
        formula->operands[count] =
            accept(parser, ",") ? parse_above(parser, 0) : variable_named(parser, "default_seed");
    }
    bool takes_more = operation == OPERATION_LEAST || operation == OPERATION_GREATEST;
    const Formula *call = takes_more ? formula->operands[0] : formula;
    while (takes_more && accept(parser, ",")) {
        call = create(parser, operation, call, parse_above(parser, 0));
    }
    expect(parser, ")");
    return call;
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
    tool_fail("%s: expected a number, a :variable or a function at \"%s\"; the functions are %s",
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
        return variable_named(parser, take(parser, variable_name_length(parser->rest)));
    }
    if (!isdigit((unsigned char)parser->rest[*parser->rest == '.'])) {
        return parse_call(parser);
    }
    char *end;
    strtod(parser->rest, &end);
    Variable literal;
    variable_set_text(&literal, take(parser, end - parser->rest));
    bool is_whole = literal.text[strspn(literal.text, "0123456789")] == '\0';
    if (is_whole && literal.number.is_real) {
        tool_fail("%s: %s is too large for an integer", parser->origin, literal.text);
    }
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
    if (accept(parser, "+")) {
        return parse_above(parser, PRECEDENCE_OF_SIGN);
    }
    if (accept(parser, "~")) {
        const Formula *ones = constant(parser, (Number){.integer = -1});
        return create(parser, OPERATION_BIT_XOR, ones, parse_above(parser, PRECEDENCE_OF_BITS));
    }
    if (accept(parser, "-")) {
        if (accept(parser, "9223372036854775808")) {
            return constant(parser, (Number){.integer = INT64_MIN});
        }
        return create(parser, OPERATION_SUBTRACT, zero, parse_above(parser, PRECEDENCE_OF_SIGN));
    }
    if (accept(parser, "not")) {
        return create(parser, OPERATION_EQUAL, zero, parse_above(parser, PRECEDENCE_OF_NOT));
    }
    if (accept(parser, "case")) {
        expect(parser, "when");
        return parse_case(parser);
    }
    bool is_true = accept(parser, "true");
    if (is_true || accept(parser, "false")) {
        return constant(parser, (Number){.is_boolean = true, .integer = is_true});
    }
    return parse_leaf(parser);
}

static const Formula *parse_above(Parser *parser, int precedence)
{
    const Formula *formula = parse_operand(parser);
    for (int i = 0; i < ARRAY_LENGTH(OPERATORS); i++) {
        if (OPERATORS[i].precedence > precedence && accept(parser, OPERATORS[i].symbol)) {
            const Formula *right = parse_above(parser, OPERATORS[i].precedence);
            formula = create(parser, OPERATORS[i].operation, formula, right);
            i = -1;
        }
    }
    return formula;
}

const Formula *formula_parse(Arena *arena, const char *text, List *variables, const char *origin)
{
    if (strlen(text) > LONGEST_FORMULA) {
        tool_fail("%s: the expression is longer than %d bytes", origin, LONGEST_FORMULA);
    }
    Parser parser = {arena, text, variables, origin};
    const Formula *formula = parse_above(&parser, 0);
    skip_blanks(&parser);
    if (*parser.rest != '\0') {
        tool_fail("%s: unexpected \"%s\" after the expression", origin, parser.rest);
    }
    return formula;
}
