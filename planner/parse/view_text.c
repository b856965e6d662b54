#include "planner/parse/view_text.h"

#include <string.h>

/* Leaves out comments, and turns a keyword that serves as a name into an identifier. */
static List significant_tokens(Arena *arena, const PgQuery__ScanResult *scanned)
{
    List tokens = {0};
    PgQuery__Token previous = PG_QUERY__TOKEN__NUL;
    for (size_t i = 0; i < scanned->n_tokens; i++) {
        PgQuery__ScanToken *token = scanned->tokens[i];
        if (token->token == PG_QUERY__TOKEN__SQL_COMMENT ||
            token->token == PG_QUERY__TOKEN__C_COMMENT) {
            continue;
        }
        if (previous == PG_QUERY__TOKEN__ASCII_46 || previous == PG_QUERY__TOKEN__AS) {
            token->token = PG_QUERY__TOKEN__IDENT;
        }
        previous = token->token;
        list_append(arena, &tokens, token);
    }
    return tokens;
}

static bool is_at(const List *tokens, int position, PgQuery__Token wanted)
{
    const PgQuery__ScanToken *token = tokens->items[position];
    return token->token == wanted;
}

ViewText view_text_find(Backend *backend, const ParsedStatement *parsed,
                        const PgQuery__ViewStmt *statement)
{
    Arena *arena = backend->arena;
    int start = statement->view->location;
    const char *rest =
        arena_copy_substring(arena, parsed->sql + start, parsed->offset + parsed->length - start);
    List tokens = significant_tokens(arena, parse_tokens(backend, arena, rest));

    int first = 0;
    while (!is_at(&tokens, first, PG_QUERY__TOKEN__AS)) {
        first++;
    }
    first++;

    /* Within CREATE SCHEMA, only its first word shows where the next statement starts. */
    int end = first;
    while (end < tokens.count && !is_at(&tokens, end, PG_QUERY__TOKEN__CREATE) &&
           !is_at(&tokens, end, PG_QUERY__TOKEN__GRANT)) {
        end++;
    }
    if (statement->with_check_option != PG_QUERY__VIEW_CHECK_OPTION__NO_CHECK_OPTION) {
        do {
            end--;
        } while (!is_at(&tokens, end, PG_QUERY__TOKEN__WITH));
    }

    const PgQuery__ScanToken *opening = tokens.items[first];
    const PgQuery__ScanToken *following = end < tokens.count ? tokens.items[end] : NULL;
    size_t length = (following != NULL ? (size_t)following->start : strlen(rest)) - opening->start;
    return (ViewText){
        .query = arena_copy_substring(arena, rest + opening->start, length),
        .offset = start + opening->start,
    };
}
