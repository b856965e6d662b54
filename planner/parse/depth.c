/*
 * depth.c: bounds a parse tree's depth from its tokens. PostgreSQL has no counterpart, since it
 * checks its stack while it recurses. Any token may add a level, until a separator ends the chain.
 */
#include "planner/parse/depth.h"

/* The inside of one pair of brackets, of CASE and END, or of the whole text. */
typedef struct Nesting {
    bool is_case;
    bool is_in_between; /* The next AND belongs to a BETWEEN, and separates nothing. */
    int chain;          /* Tokens since the last separator. */
    int longest_chain;
    int spine; /* Joins and set operations, which nest across separators. */
    int longest_spine;
    int deepest_inner;
} Nesting;

typedef struct NestingStack {
    Arena *arena;
    Nesting *items;
    int count;
    int capacity;
} NestingStack;

static int larger(int left, int right)
{
    return left > right ? left : right;
}

static Nesting *innermost(const NestingStack *stack)
{
    return &stack->items[stack->count - 1];
}

static int nesting_depth(const Nesting *nesting)
{
    return nesting->longest_spine + nesting->longest_chain + nesting->deepest_inner + 1;
}

static void open_nesting(NestingStack *stack, bool is_case)
{
    stack->items = arena_grow_array(stack->arena, stack->items, stack->count, &stack->capacity,
                                    sizeof(Nesting));
    stack->items[stack->count++] = (Nesting){.is_case = is_case};
}

static void close_nesting(NestingStack *stack)
{
    if (stack->count == 1) {
        return;
    }
    int depth = nesting_depth(innermost(stack));
    stack->count--;
    Nesting *outer = innermost(stack);
    outer->deepest_inner = larger(outer->deepest_inner, depth);
}

static void close_bracket(NestingStack *stack)
{
    /* A CASE that is still open was a column's label. */
    while (innermost(stack)->is_case) {
        close_nesting(stack);
    }
    close_nesting(stack);
}

static void add_token(NestingStack *stack, PgQuery__Token token)
{
    Nesting *nesting = innermost(stack);
    nesting->chain++;
    nesting->longest_chain = larger(nesting->longest_chain, nesting->chain);

    switch (token) {
    case PG_QUERY__TOKEN__ASCII_40: /* ( */
    case PG_QUERY__TOKEN__ASCII_91: /* [ */
    case PG_QUERY__TOKEN__CASE:
        open_nesting(stack, token == PG_QUERY__TOKEN__CASE);
        break;
    case PG_QUERY__TOKEN__ASCII_41: /* ) */
    case PG_QUERY__TOKEN__ASCII_93: /* ] */
        close_bracket(stack);
        break;
    case PG_QUERY__TOKEN__END_P:
        if (nesting->is_case) {
            close_nesting(stack);
        }
        break;
    case PG_QUERY__TOKEN__BETWEEN:
        nesting->is_in_between = true;
        break;
    case PG_QUERY__TOKEN__AND:
        nesting->chain = nesting->is_in_between ? nesting->chain : 0;
        nesting->is_in_between = false;
        break;
    case PG_QUERY__TOKEN__ASCII_44: /* , */
    case PG_QUERY__TOKEN__OR:
    case PG_QUERY__TOKEN__WHEN:
        nesting->chain = 0;
        break;
    case PG_QUERY__TOKEN__JOIN:
    case PG_QUERY__TOKEN__UNION:
    case PG_QUERY__TOKEN__INTERSECT:
    case PG_QUERY__TOKEN__EXCEPT:
        nesting->chain = 0;
        nesting->spine++;
        nesting->longest_spine = larger(nesting->longest_spine, nesting->spine);
        break;
    case PG_QUERY__TOKEN__ASCII_59: /* ; */
        nesting->chain = 0;
        nesting->spine = 0;
        break;
    default:
        break;
    }
}

int depth_bound(Arena *arena, const PgQuery__ScanResult *tokens)
{
    NestingStack stack = {.arena = arena};
    open_nesting(&stack, false);

    bool follows_dot = false;
    for (size_t i = 0; i < tokens->n_tokens; i++) {
        const PgQuery__ScanToken *scanned = tokens->tokens[i];
        PgQuery__Token token = scanned->token;
        if (token == PG_QUERY__TOKEN__SQL_COMMENT || token == PG_QUERY__TOKEN__C_COMMENT) {
            continue;
        }
        /* After a dot, any keyword is a plain name. */
        bool is_keyword = scanned->keyword_kind != PG_QUERY__KEYWORD_KIND__NO_KEYWORD;
        add_token(&stack, follows_dot && is_keyword ? PG_QUERY__TOKEN__IDENT : token);
        follows_dot = token == PG_QUERY__TOKEN__ASCII_46;
    }
    while (stack.count > 1) {
        close_nesting(&stack);
    }
    return nesting_depth(innermost(&stack));
}
