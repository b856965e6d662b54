#include "planner/parse/missing_aliases.h"

enum {
    MAX_MISSING_ALIASES = 256, /* Each one costs another parse of the whole text. */
    ALIAS_LENGTH = sizeof(" unnamed_subquery_000 ") - 1,
};

static int find_end_of_brackets(const PgQuery__ScanResult *tokens, int location)
{
    int depth = 0;
    for (size_t i = 0; i < tokens->n_tokens; i++) {
        const PgQuery__ScanToken *token = tokens->tokens[i];
        if (token->start < location) {
            continue;
        }
        if (token->token == PG_QUERY__TOKEN__ASCII_40) {
            depth++;
        } else if (token->token == PG_QUERY__TOKEN__ASCII_41 && --depth == 0) {
            return token->end;
        }
    }
    error_panic("the parser accepted a subquery whose brackets do not close");
}

/* The parser meets the closing brackets from left to right, so the insertions ascend. */
void missing_aliases_insert(Backend *backend, Arena *arena, AliasedText *text,
                            const PgQuery__ScanResult *tokens, int location)
{
    if (text->insertions.count == MAX_MISSING_ALIASES) {
        error_raise(backend, SQLSTATE_STATEMENT_TOO_COMPLEX,
                    "at most %d subqueries in FROM can lack an alias", MAX_MISSING_ALIASES);
    }
    int end = find_end_of_brackets(tokens, location);
    int original_end = missing_aliases_original_location(text, end);
    list_append(arena, &text->insertions, arena_copy(arena, &original_end, sizeof(int)));
    text->sql = arena_format(arena, "%.*s unnamed_subquery_%03d %s", end, text->sql,
                             text->insertions.count, text->sql + end);
}

int missing_aliases_original_location(const AliasedText *text, int location)
{
    list_for_each (const int, insertion, &text->insertions) {
        if (location > *insertion) {
            location = location - ALIAS_LENGTH > *insertion ? location - ALIAS_LENGTH : *insertion;
        }
    }
    return location;
}

void missing_aliases_restore_locations(Backend *backend, const AliasedText *text,
                                       ProtobufCMessage *message)
{
    if (text->insertions.count == 0) {
        return;
    }
    backend_check_stack(backend);
    int *location = node_location_field(message);
    if (location != NULL) {
        *location = missing_aliases_original_location(text, *location);
    }
    for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
        List children = node_children(message, &message->descriptor->fields[i]);
        list_for_each (ProtobufCMessage, child, &children) {
            missing_aliases_restore_locations(backend, text, child);
        }
    }
}
