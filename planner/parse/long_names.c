/* long_names.c: notices of names that the parser cuts. In PostgreSQL: truncate_identifier. */
#include "planner/parse/long_names.h"

#include "engine/types/text.h"

bool long_names_are_possible(const char *sql)
{
    const char *first_quote = strchr(sql, '"');
    if (first_quote != NULL && strrchr(sql, '"') - first_quote > NAME_SIZE) {
        return true;
    }
    for (const char *word = sql; *word != '\0'; word += strspn(word, " \n")) {
        size_t length = strcspn(word, " \n");
        if (length >= NAME_SIZE) {
            return true;
        }
        word += length;
    }
    return false;
}

/* Folds a bare name to lower case, or takes the quotes off a quoted one. */
static TextBuffer read_name(Arena *arena, const char *start, const char *end)
{
    TextBuffer name = text_buffer(arena);
    bool is_quoted = *start == '"';
    for (const char *next = start + is_quoted; next < end - is_quoted; next++) {
        bool is_folded = !is_quoted && *next >= 'A' && *next <= 'Z';
        text_buffer_append_character(&name, is_folded ? *next - 'A' + 'a' : *next);
        if (*next == '"') {
            next++; /* It is doubled. */
        }
    }
    return name;
}

void long_names_announce(Backend *backend, Arena *scratch, const char *sql,
                         const PgQuery__ScanResult *tokens)
{
    for (size_t i = 0; i < tokens->n_tokens; i++) {
        const PgQuery__ScanToken *token = tokens->tokens[i];
        if (token->token != PG_QUERY__TOKEN__IDENT || token->end - token->start < NAME_SIZE) {
            continue;
        }
        TextBuffer name = read_name(scratch, sql + token->start, sql + token->end);
        if (name.length < NAME_SIZE) {
            continue;
        }
        int kept = (int)text_valid_length(name.data, NAME_SIZE - 1);
        ErrorReport report = {
            .sqlstate = SQLSTATE_NAME_TOO_LONG,
            .message = arena_format(scratch, "identifier \"%s\" will be truncated to \"%.*s\"",
                                    name.data, kept, name.data),
        };
        error_notify(backend, SEVERITY_NOTICE, &report);
    }
}
