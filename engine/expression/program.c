/* program.c: compiles an expression tree into steps, and runs them. */
#include "engine/expression/program.h"

typedef enum ProgramStepKind {
    STEP_CONSTANT,
    STEP_PARAMETER,
    STEP_COLUMN,
    STEP_CALL,
    STEP_NODE,    /* Evaluates a node whose arguments are constants, or need a tree's order. */
    STEP_CONNECT, /* Takes one argument into an AND or OR, and jumps if that decides it. */
    STEP_JUMP,
    STEP_JUMP_UNLESS_TRUE,
    STEP_JUMP_UNLESS_NULL,
    STEP_OUTPUT,
} ProgramStepKind;

enum {
    TO_THE_END = -1 /* Of the node being compiled, which is not known yet. */
};

typedef struct ProgramStep {
    ProgramStepKind kind;
    int target;   /* The step to jump to. */
    Value *value; /* What it computes, or else what it reads. */
    union {
        Value constant;
        int number; /* Of a parameter, or an output's place. */
        struct {
            int slot;
            int number;
        } column;
        FunctionCall *call;
        const Expression *node;
        struct {
            const Value *argument;
            bool decisive;
        } connect;
    };
} ProgramStep;

struct Program {
    Backend *backend;
    Arena *arena;
    ProgramStep *steps;
    int step_count;
    int capacity;
    Value output;
};

Program *program_create(Backend *backend, Arena *arena)
{
    Program *program = ARENA_NEW(arena, Program);
    program->backend = backend;
    program->arena = arena;
    return program;
}

static int add_step(Program *program, ProgramStep step)
{
    program->steps = arena_grow_array(program->arena, program->steps, program->step_count,
                                      &program->capacity, sizeof(ProgramStep));
    program->steps[program->step_count] = step;
    return program->step_count++;
}

static int add_jump(Program *program, ProgramStepKind kind, Value *tested)
{
    return add_step(program, (ProgramStep){.kind = kind, .value = tested, .target = TO_THE_END});
}

static void land_jumps_here(Program *program, int first_step)
{
    for (int i = first_step; i < program->step_count; i++) {
        if (program->steps[i].target == TO_THE_END) {
            program->steps[i].target = program->step_count;
        }
    }
}

static void compile(Program *program, const Expression *node, Value *result);

static void compile_call(Program *program, const Expression *node, Value *result)
{
    Value *arguments = ARENA_NEW_ARRAY(program->arena, Value, node->argument_count);
    for (int i = 0; i < node->argument_count; i++) {
        compile(program, node->arguments[i], &arguments[i]);
    }
    FunctionCall *call = ARENA_NEW(program->arena, FunctionCall);
    *call = (FunctionCall){program->backend, NULL, node, arguments, node->argument_count};
    add_step(program, (ProgramStep){.kind = STEP_CALL, .value = result, .call = call});
}

/* Earlier steps write the arguments into the constants of a copy, so its rules stand only once. */
static void compile_operator(Program *program, const Expression *node, Value *result)
{
    Expression *copy = expression_copy_node(program->arena, node);
    for (int i = 0; i < node->argument_count; i++) {
        Expression *argument =
            expression_constant(program->arena, node->arguments[i]->type, value_null());
        compile(program, node->arguments[i], &argument->constant);
        copy->arguments[i] = argument;
    }
    add_step(program, (ProgramStep){.kind = STEP_NODE, .value = result, .node = copy});
}

static void compile_and_or(Program *program, const Expression *node, Value *result)
{
    bool decisive = node->kind == EXPRESSION_OR;
    Value *argument = ARENA_NEW(program->arena, Value);
    ProgramStep start = {.kind = STEP_CONSTANT, .value = result};
    start.constant = value_from_boolean(!decisive);
    int first_step = add_step(program, start);
    for (int i = 0; i < node->argument_count; i++) {
        compile(program, node->arguments[i], argument);
        int connect = add_jump(program, STEP_CONNECT, result);
        program->steps[connect].connect.argument = argument;
        program->steps[connect].connect.decisive = decisive;
    }
    land_jumps_here(program, first_step);
}

static void compile_case(Program *program, const Expression *node, Value *result)
{
    int first_step = program->step_count;
    int otherwise = node->argument_count - 1;
    for (int i = 0; i < otherwise; i += 2) {
        compile(program, node->arguments[i], result);
        int test = add_jump(program, STEP_JUMP_UNLESS_TRUE, result);
        compile(program, node->arguments[i + 1], result);
        add_jump(program, STEP_JUMP, result);
        program->steps[test].target = program->step_count;
    }
    compile(program, node->arguments[otherwise], result);
    land_jumps_here(program, first_step);
}

static void compile_coalesce(Program *program, const Expression *node, Value *result)
{
    int first_step = program->step_count;
    for (int i = 0; i < node->argument_count; i++) {
        compile(program, node->arguments[i], result);
        add_jump(program, STEP_JUMP_UNLESS_NULL, result);
    }
    land_jumps_here(program, first_step);
}

static void compile(Program *program, const Expression *node, Value *result)
{
    backend_count(program->backend, COUNTER_EXPRESSION_NODES_COMPILED, 1);
    switch (node->kind) {
    case EXPRESSION_CONSTANT:
        add_step(program,
                 (ProgramStep){STEP_CONSTANT, .value = result, .constant = node->constant});
        break;
    case EXPRESSION_PARAMETER:
        add_step(program,
                 (ProgramStep){STEP_PARAMETER, .value = result, .number = node->parameter});
        break;
    case EXPRESSION_COLUMN:
        add_step(program, (ProgramStep){STEP_COLUMN, .value = result,
                                        .column = {node->column.slot, node->column.number}});
        break;
    case EXPRESSION_FUNCTION:
        compile_call(program, node, result);
        break;
    case EXPRESSION_COMPARE:
    case EXPRESSION_COMPARE_ARRAY:
    case EXPRESSION_IS_DISTINCT:
    case EXPRESSION_NOT:
    case EXPRESSION_IS_NULL:
    case EXPRESSION_IS_TRUE:
    case EXPRESSION_IS_FALSE:
    case EXPRESSION_ARRAY:
        compile_operator(program, node, result);
        break;
    case EXPRESSION_AND:
    case EXPRESSION_OR:
        compile_and_or(program, node, result);
        break;
    case EXPRESSION_CASE:
        compile_case(program, node, result);
        break;
    case EXPRESSION_COALESCE:
        compile_coalesce(program, node, result);
        break;
    default: /* A subquery, say, which decides by itself when its arguments are evaluated. */
        add_step(program, (ProgramStep){STEP_NODE, .value = result, .node = node});
        break;
    }
}

void program_add_output(Program *program, const Expression *tree, int place)
{
    compile(program, tree, &program->output);
    add_step(program, (ProgramStep){STEP_OUTPUT, .value = &program->output, .number = place});
}

const Expression *program_compile_expression(Backend *backend, Arena *arena, const Expression *tree)
{
    Program *program = program_create(backend, arena);
    program_add_output(program, tree, 0);
    Expression *node = expression_new(arena, EXPRESSION_PROGRAM, tree->type, 0);
    node->program = program;
    return node;
}

static Value call_function(FunctionCall *call, Arena *arena)
{
    const Function *function = call->expression->function;
    for (int i = 0; !function->accepts_null && i < call->argument_count; i++) {
        if (call->arguments[i].is_null) {
            return value_null();
        }
    }
    call->arena = arena;
    return function->call(call);
}

/* Returns whether the argument decides the result. */
static bool connect(const ProgramStep *step)
{
    Value argument = *step->connect.argument;
    bool decides = !argument.is_null && value_is_true(argument) == step->connect.decisive;
    if (argument.is_null || decides) {
        *step->value = argument;
    }
    return decides;
}

void program_run(const Program *program, Evaluation *evaluation, Value *outputs)
{
    for (int next = 0; next < program->step_count;) {
        const ProgramStep *step = &program->steps[next++];
        switch (step->kind) {
        case STEP_CONSTANT:
            *step->value = step->constant;
            break;
        case STEP_PARAMETER:
            *step->value = evaluation->parameters[step->number];
            break;
        case STEP_COLUMN:
            *step->value = evaluation->slots[step->column.slot][step->column.number];
            break;
        case STEP_CALL:
            *step->value = call_function(step->call, evaluation->arena);
            break;
        case STEP_NODE:
            *step->value = expression_evaluate(step->node, evaluation);
            break;
        case STEP_CONNECT:
            next = connect(step) ? step->target : next;
            break;
        case STEP_JUMP:
            next = step->target;
            break;
        case STEP_JUMP_UNLESS_TRUE:
            next = value_is_true(*step->value) ? next : step->target;
            break;
        case STEP_JUMP_UNLESS_NULL:
            next = step->value->is_null ? next : step->target;
            break;
        case STEP_OUTPUT:
            outputs[step->number] = *step->value;
            break;
        }
    }
}
