/*
 * missing_aliases.h: a subquery in FROM needs no alias since PostgreSQL 16, but the library has the
 * grammar of 15. So aliases are written into a copy of the text, which is then parsed again.
 */
#pragma once

#include "planner/parse/parse_nodes.h"

typedef struct AliasedText {
    const char *sql;
    List insertions; /* int: where each alias went, as offsets into the original text. */
} AliasedText;

/* Names the subquery that opens at `location`. Both that and the tokens are of `text->sql`. */
void missing_aliases_insert(Backend *backend, Arena *arena, AliasedText *text,
                            const PgQuery__ScanResult *tokens, int location);

/* Converts an offset into `text->sql` to one into the original text. */
int missing_aliases_original_location(const AliasedText *text, int location);

/* Does so for every location in a tree that was parsed from `text->sql`. */
void missing_aliases_restore_locations(Backend *backend, const AliasedText *text,
                                       ProtobufCMessage *message);
