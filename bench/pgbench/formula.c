/* formula.c: evaluates pgbench's expressions. */
#include "bench/base/random.h"
#include "bench/pgbench/formula_tree.h"
#include "bench/pgbench/scatter.h"

#include <math.h>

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
    case OPERATION_NOT_EQUAL:
        return boolean((order == 0) == (operation == OPERATION_EQUAL));
    case OPERATION_LESS:
    case OPERATION_GREATER:
        return boolean(operation == OPERATION_LESS ? order < 0 : order > 0);
    case OPERATION_LESS_OR_EQUAL:
    case OPERATION_GREATER_OR_EQUAL:
        return boolean(operation == OPERATION_LESS_OR_EQUAL ? order <= 0 : order >= 0);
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
