/* formula.c: evaluates pgbench's expressions, and reads them by precedence climbing. */
#include "bench/pgbench/formula.h"

#include "bench/base/random.h"
#include "bench/base/tool.h"
#include "bench/pgbench/scatter.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef enum Operation {
    OPERATION_CONSTANT,
    OPERATION_VARIABLE,
    OPERATION_CASE, /* condition, then, else */
    OPERATION_OR,
    OPERATION_AND,
    OPERATION_EQUAL,
    OPERATION_NOT_EQUAL,
    OPERATION_LESS,
    OPERATION_LESS_OR_EQUAL,
    OPERATION_GREATER,
    OPERATION_GREATER_OR_EQUAL,
    OPERATION_BIT_AND,
    OPERATION_BIT_OR,
    OPERATION_BIT_XOR,
    OPERATION_SHIFT_LEFT,
    OPERATION_SHIFT_RIGHT,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_MODULO,
    OPERATION_LEAST,
    OPERATION_GREATEST,
    OPERATION_ABS,
    OPERATION_INT,
    OPERATION_DOUBLE,
    OPERATION_SQRT,
    OPERATION_EXP,
    OPERATION_LN,
    OPERATION_PI,
    OPERATION_POWER,
    OPERATION_HASH_MURMUR2,
    OPERATION_HASH_FNV1A,
    OPERATION_PERMUTE,
    OPERATION_RANDOM,
    OPERATION_RANDOM_EXPONENTIAL,
    OPERATION_RANDOM_GAUSSIAN,
    OPERATION_RANDOM_ZIPFIAN,
} Operation;

enum {
    MOST_OPERANDS = 3,
    LONGEST_FORMULA = 4000, /* Bounds the recursion, here and in the evaluator. */
    PRECEDENCE_OF_NOT = 3,
    PRECEDENCE_OF_BITS = 5,
    PRECEDENCE_OF_SIGN = 8
};

struct Formula {
    Operation operation;
    Number constant;
    PgbenchVariable *variable;
    const Formula *operands[MOST_OPERANDS];
};

static Number integer(int64_t value)
{
    return (Number){.integer = value};
}

static Number real(double value)
{
    return (Number){.is_real = true, .real = value};
}

static Number boolean(bool value)
{
    return (Number){.is_boolean = true, .integer = value};
}

static Number fail(Calculation *calculation, const char *reason)
{
    if (calculation->error == NULL) {
        calculation->error = reason;
    }
    return integer(1);
}

static int64_t to_integer(Calculation *calculation, Number number)
{
    if (!number.is_real) {
        return number.integer;
    }
    if (!(fabs(number.real) < 0x1p63)) {
        return fail(calculation, "a number is out of range").integer;
    }
    return llrint(number.real);
}

/* -1, 0 or 1, or NAN if either is not a number, so that every test but <> fails, as in C. */
static double compare(Number left, Number right)
{
    if (left.is_real || right.is_real) {
        double first = number_to_real(left);
        double second = number_to_real(right);
        return isunordered(first, second) ? NAN : (double)((first > second) - (first < second));
    }
    return (left.integer > right.integer) - (left.integer < right.integer);
}

/* The result is a double if any argument is, whichever of them is chosen. */
static Number choose(const Number *operands, bool takes_first)
{
    Number chosen = operands[takes_first ? 0 : 1];
    return operands[0].is_real || operands[1].is_real ? real(number_to_real(chosen)) : chosen;
}

static Number calculate_reals(Operation operation, double left, double right)
{
    switch (operation) {
    case OPERATION_ADD:
        return real(left + right);
    case OPERATION_SUBTRACT:
        return real(left - right);
    case OPERATION_MULTIPLY:
        return real(left * right);
    default:
        return real(left / right);
    }
}

static Number calculate(Calculation *calculation, Operation operation, Number left, Number right)
{
    if ((left.is_real || right.is_real) && operation != OPERATION_MODULO) {
        return calculate_reals(operation, number_to_real(left), number_to_real(right));
    }
    int64_t first = to_integer(calculation, left);
    int64_t second = to_integer(calculation, right);
    int64_t result = 0;
    bool overflows = false;
    if (operation == OPERATION_ADD) {
        overflows = __builtin_add_overflow(first, second, &result);
    } else if (operation == OPERATION_SUBTRACT) {
        overflows = __builtin_sub_overflow(first, second, &result);
    } else if (operation == OPERATION_MULTIPLY) {
        overflows = __builtin_mul_overflow(first, second, &result);
    } else if (second == 0) {
        return fail(calculation, "division by zero");
    } else if (first == INT64_MIN && second == -1) {
        overflows = operation == OPERATION_DIVIDE;
    } else {
        result = operation == OPERATION_DIVIDE ? first / second : first % second;
    }
    return overflows ? fail(calculation, "a number is out of range") : integer(result);
}

static Number calculate_bits(Calculation *calculation, Operation operation, const Number *operands)
{
    int64_t first = to_integer(calculation, operands[0]);
    int64_t second = to_integer(calculation, operands[1]);
    switch (operation) {
    case OPERATION_BIT_AND:
        return integer(first & second);
    case OPERATION_BIT_OR:
        return integer(first | second);
    case OPERATION_BIT_XOR:
        return integer(first ^ second);
    case OPERATION_SHIFT_LEFT:
        return integer((int64_t)((uint64_t)first << (second & 63)));
    case OPERATION_SHIFT_RIGHT:
        return integer(first >> (second & 63));
    case OPERATION_HASH_MURMUR2:
        return integer((int64_t)scatter_murmur2(first, second));
    default:
        return integer((int64_t)scatter_fnv1a(first, second));
    }
}

static Number permute(Calculation *calculation, const Number *operands)
{
    int64_t size = to_integer(calculation, operands[1]);
    if (size < 1) {
        return fail(calculation, "the size given to permute is below 1");
    }
    int64_t value = to_integer(calculation, operands[0]) % size;
    int64_t seed = to_integer(calculation, operands[2]);
    return integer((int64_t)scatter_permute(value < 0 ? value + size : value, size, seed));
}

/* A place from 0 up to but not including `count`. */
static double draw_place(Calculation *calculation, Operation operation, double count,
                         double parameter)
{
    uint64_t *state = &calculation->random_state;
    if (operation == OPERATION_RANDOM) {
        return count * random_fraction(state);
    }
    if (operation == OPERATION_RANDOM_EXPONENTIAL && parameter > 0 && isfinite(parameter)) {
        return count * scatter_exponential(state, parameter);
    }
    if (operation == OPERATION_RANDOM_GAUSSIAN && parameter >= 2 && isfinite(parameter)) {
        return count * scatter_gaussian(state, parameter);
    }
    if (operation == OPERATION_RANDOM_ZIPFIAN && parameter >= 1.001 && parameter <= 1000) {
        return scatter_zipfian(state, count, parameter) - 1;
    }
    fail(calculation, "the parameter must be above 0 for random_exponential, at least 2 for "
                      "random_gaussian, and from 1.001 to 1000 for random_zipfian");
    return 0;
}

static Number draw(Calculation *calculation, Operation operation, const Number *operands)
{
    int64_t lowest = to_integer(calculation, operands[0]);
    int64_t span;
    if (__builtin_sub_overflow(to_integer(calculation, operands[1]), lowest, &span) || span < 0) {
        return fail(calculation, "the range given to random is empty or too large");
    }
    double parameter = number_to_real(operands[2]);
    uint64_t offset = (uint64_t)draw_place(calculation, operation, (double)span + 1, parameter);
    return integer(lowest + (offset < (uint64_t)span ? (int64_t)offset : span));
}

static Number apply(Calculation *calculation, Operation operation, const Number *operands)
{
    double order = compare(operands[0], operands[1]);
    switch (operation) {
    case OPERATION_EQUAL:
        return boolean(order == 0);
    case OPERATION_NOT_EQUAL:
        return boolean(order != 0);
    case OPERATION_LESS:
        return boolean(order < 0);
    case OPERATION_GREATER:
        return boolean(order > 0);
    case OPERATION_LESS_OR_EQUAL:
        return boolean(order <= 0);
    case OPERATION_GREATER_OR_EQUAL:
        return boolean(order >= 0);
    case OPERATION_LEAST:
    case OPERATION_GREATEST:
        return choose(operands, operation == OPERATION_LEAST ? order < 0 : order > 0);
    case OPERATION_ABS:
        return order < 0 ? calculate(calculation, OPERATION_SUBTRACT, integer(0), operands[0])
                         : operands[0];
    case OPERATION_INT:
        return integer(to_integer(calculation, operands[0]));
    case OPERATION_DOUBLE:
        return real(number_to_real(operands[0]));
    case OPERATION_SQRT:
        return real(sqrt(number_to_real(operands[0])));
    case OPERATION_EXP:
        return real(exp(number_to_real(operands[0])));
    case OPERATION_LN:
        return real(log(number_to_real(operands[0])));
    case OPERATION_PI:
        return real(M_PI);
    case OPERATION_POWER:
        return real(pow(number_to_real(operands[0]), number_to_real(operands[1])));
    case OPERATION_PERMUTE:
        return permute(calculation, operands);
    case OPERATION_RANDOM:
    case OPERATION_RANDOM_ZIPFIAN:
    case OPERATION_RANDOM_EXPONENTIAL:
    case OPERATION_RANDOM_GAUSSIAN:
        return draw(calculation, operation, operands);
    case OPERATION_ADD:
    case OPERATION_SUBTRACT:
    case OPERATION_MULTIPLY:
    case OPERATION_DIVIDE:
    case OPERATION_MODULO:
        return calculate(calculation, operation, operands[0], operands[1]);
    default:
        return calculate_bits(calculation, operation, operands);
    }
}

static bool holds(const Formula *formula, Calculation *calculation)
{
    return number_to_real(formula_evaluate(formula, calculation)) != 0;
}

Number formula_evaluate(const Formula *formula, Calculation *calculation)
{
    const Formula *const *parts = formula->operands;
    switch (formula->operation) {
    case OPERATION_CONSTANT:
        return formula->constant;
    case OPERATION_VARIABLE:
        return formula->variable->is_number
                   ? formula->variable->number
                   : fail(calculation, "a variable is not set, or is not a number");
    case OPERATION_CASE:
        return formula_evaluate(parts[holds(parts[0], calculation) ? 1 : 2], calculation);
    case OPERATION_AND:
        return boolean(holds(parts[0], calculation) && holds(parts[1], calculation));
    case OPERATION_OR:
        return boolean(holds(parts[0], calculation) || holds(parts[1], calculation));
    default:
        break;
    }

    Number operands[MOST_OPERANDS] = {0};
    for (int i = 0; i < MOST_OPERANDS && parts[i] != NULL; i++) {
        operands[i] = formula_evaluate(parts[i], calculation);
    }
    return apply(calculation, formula->operation, operands);
}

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

typedef struct FormulaParser {
    Arena *arena;
    const char *rest;
    List *variables;
    const char *origin;
} FormulaParser;

static const Formula *parse_above(FormulaParser *parser, int precedence);

static bool accept(FormulaParser *parser, const char *token)
{
    parser->rest += strspn(parser->rest, " \t");
    size_t length = strlen(token);
    bool is_word = isalpha((unsigned char)*token);
    if (strncasecmp(parser->rest, token, length) != 0 ||
        (is_word && variable_name_length(parser->rest) != length)) {
        return false;
    }
    parser->rest += length;
    return true;
}

static void expect(FormulaParser *parser, const char *token)
{
    if (!accept(parser, token)) {
        tool_fail("%s: expected \"%s\" at \"%s\"", parser->origin, token, parser->rest);
    }
}

static Formula *create(FormulaParser *parser, Operation operation, const Formula *left,
                       const Formula *right)
{
    Formula formula = {.operation = operation, .operands = {left, right}};
    return arena_copy(parser->arena, &formula, sizeof(formula));
}

static const Formula *constant(FormulaParser *parser, Number number)
{
    Formula *formula = create(parser, OPERATION_CONSTANT, NULL, NULL);
    formula->constant = number;
    return formula;
}

static const Formula *variable_named(FormulaParser *parser, const char *name)
{
    Formula *formula = create(parser, OPERATION_VARIABLE, NULL, NULL);
    formula->variable = variable_find(parser->arena, parser->variables, name);
    return formula;
}

/* What follows a WHEN. */
static const Formula *parse_case(FormulaParser *parser)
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

static const Formula *parse_operands(FormulaParser *parser, Operation operation, int count)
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

static const Formula *parse_call(FormulaParser *parser)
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

static const char *take(FormulaParser *parser, size_t length)
{
    parser->rest += length;
    return arena_copy_substring(parser->arena, parser->rest - length, length);
}

static const Formula *parse_leaf(FormulaParser *parser)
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
    PgbenchVariable literal;
    variable_set_text(&literal, take(parser, end - parser->rest));
    bool is_whole = literal.text[strspn(literal.text, "0123456789")] == '\0';
    if (is_whole && literal.number.is_real) {
        tool_fail("%s: %s is too large for an integer", parser->origin, literal.text);
    }
    return constant(parser, literal.number);
}

static const Formula *parse_operand(FormulaParser *parser)
{
    const Formula *zero = constant(parser, integer(0));
    if (accept(parser, "(")) {
        const Formula *inner = parse_above(parser, 0);
        expect(parser, ")");
        return inner;
    }
    if (accept(parser, "+")) {
        return parse_above(parser, PRECEDENCE_OF_SIGN);
    }
    if (accept(parser, "~")) {
        const Formula *ones = constant(parser, integer(-1));
        return create(parser, OPERATION_BIT_XOR, ones, parse_above(parser, PRECEDENCE_OF_BITS));
    }
    if (accept(parser, "-")) {
        if (accept(parser, "9223372036854775808")) {
            return constant(parser, integer(INT64_MIN));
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
        return constant(parser, boolean(is_true));
    }
    return parse_leaf(parser);
}

static const Formula *parse_above(FormulaParser *parser, int precedence)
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
    FormulaParser parser = {arena, text, variables, origin};
    const Formula *formula = parse_above(&parser, 0);
    parser.rest += strspn(parser.rest, " \t");
    if (*parser.rest != '\0') {
        tool_fail("%s: unexpected \"%s\" after the expression", origin, parser.rest);
    }
    return formula;
}
