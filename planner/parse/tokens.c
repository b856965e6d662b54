#include "planner/parse/tokens.h"

#include "engine/types/text.h"

#include <ctype.h>
#include <limits.h>
#include <sys/param.h>

/* The inside of one pair of brackets, of CASE and END, or of the whole text. */
typedef struct Nesting {
    struct Nesting *outer;
    bool is_case;
    bool is_in_between; /* The next AND belongs to a BETWEEN, and separates nothing. */
    int chain;          /* Tokens since the last separator. */
    int longest_chain;
    int spine; /* Joins and set operations, which nest across separators. */
    int longest_spine;
    int deepest_inner;
} Nesting;

static int nesting_depth(const Nesting *nesting)
{
    return nesting->longest_spine + nesting->longest_chain + nesting->deepest_inner + 1;
}

static Nesting *open_nesting(Arena *arena, Nesting *outer, bool is_case)
{
    return arena_copy(arena, &(Nesting){.outer = outer, .is_case = is_case}, sizeof(Nesting));
}

static Nesting *close_nesting(Nesting *nesting)
{
    if (nesting->outer == NULL) {
        return nesting;
    }
    nesting->outer->deepest_inner = MAX(nesting->outer->deepest_inner, nesting_depth(nesting));
    return nesting->outer;
}

/* Returns the nesting that the next token is in. */
static Nesting *add_token(Arena *arena, Nesting *nesting, PgQuery__Token token)
{
    nesting->chain++;
    nesting->longest_chain = MAX(nesting->longest_chain, nesting->chain);

    switch (token) {
    case PG_QUERY__TOKEN__ASCII_40: /* ( */
    case PG_QUERY__TOKEN__ASCII_91: /* [ */
    case PG_QUERY__TOKEN__CASE:
        return open_nesting(arena, nesting, token == PG_QUERY__TOKEN__CASE);
    case PG_QUERY__TOKEN__ASCII_41: /* ) */
    case PG_QUERY__TOKEN__ASCII_93: /* ] */
        /* A CASE that is still open was a column's label. */
        while (nesting->is_case) {
            nesting = close_nesting(nesting);
        }
        return close_nesting(nesting);
    case PG_QUERY__TOKEN__END_P:
        return nesting->is_case ? close_nesting(nesting) : nesting;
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
        nesting->longest_spine = MAX(nesting->longest_spine, nesting->spine);
        break;
    case PG_QUERY__TOKEN__ASCII_59: /* ; */
        nesting->chain = 0;
        nesting->spine = 0;
        break;
    default:
        break;
    }
    return nesting;
}

/* Any token may add a level to the tree, until a separator ends the chain. */
int tokens_depth_bound(Arena *arena, const PgQuery__ScanResult *tokens)
{
    Nesting *nesting = open_nesting(arena, NULL, false);
    bool follows_dot = false;
    for (size_t i = 0; i < tokens->n_tokens; i++) {
        const PgQuery__ScanToken *scanned = tokens->tokens[i];
        PgQuery__Token token = scanned->token;
        if (token == PG_QUERY__TOKEN__SQL_COMMENT || token == PG_QUERY__TOKEN__C_COMMENT) {
            continue;
        }
        /* After a dot, any keyword is a plain name. */
        bool is_keyword = scanned->keyword_kind != PG_QUERY__KEYWORD_KIND__NO_KEYWORD;
        nesting =
            add_token(arena, nesting, follows_dot && is_keyword ? PG_QUERY__TOKEN__IDENT : token);
        follows_dot = token == PG_QUERY__TOKEN__ASCII_46;
    }
    while (nesting->outer != NULL) {
        nesting = close_nesting(nesting);
    }
    return nesting_depth(nesting);
}

/* The growth of VmPeak over 50,000 repeats of dense forms, such as "a+a*a,", with a margin. */
enum {
    BYTES_AT_LEAST = 64 * 1024,
    BYTES_PER_BYTE = 8,
    BYTES_PER_SCANNED_TOKEN = 160,
    BYTES_PER_SEPARATOR = 32,
    BYTES_PER_LITERAL = 600,
    BYTES_PER_OTHER_TOKEN = 1300,
};

/* Counts a token wherever no word or number goes on, even inside a string, so it errs upward. */
size_t tokens_memory_to_scan(const char *sql)
{
    size_t size = BYTES_AT_LEAST;
    unsigned char previous = ' ';
    for (const unsigned char *next = (const unsigned char *)sql; *next != '\0';
         previous = *next++) {
        bool goes_on = (isalnum(*next) && isalpha(previous)) ||
                       (isdigit(*next) && isdigit(previous)) ||
                       (*next > SCHAR_MAX && previous > SCHAR_MAX);
        size += BYTES_PER_BYTE + (goes_on || isspace(*next) ? 0 : BYTES_PER_SCANNED_TOKEN);
    }
    return size;
}

static size_t size_of_token(PgQuery__Token token)
{
    switch (token) {
    case PG_QUERY__TOKEN__ASCII_40: /* ( */
    case PG_QUERY__TOKEN__ASCII_41: /* ) */
    case PG_QUERY__TOKEN__ASCII_44: /* , */
        return BYTES_PER_SEPARATOR;
    case PG_QUERY__TOKEN__ICONST:
    case PG_QUERY__TOKEN__FCONST:
    case PG_QUERY__TOKEN__SCONST:
    case PG_QUERY__TOKEN__NULL_P:
    case PG_QUERY__TOKEN__PARAM:
        return BYTES_PER_LITERAL;
    default:
        return BYTES_PER_OTHER_TOKEN;
    }
}

size_t tokens_memory_to_parse(size_t length, const PgQuery__ScanResult *tokens)
{
    size_t size = BYTES_AT_LEAST + length * BYTES_PER_BYTE;
    if (tokens == NULL) {
        return size + length * BYTES_PER_OTHER_TOKEN;
    }
    for (size_t i = 0; i < tokens->n_tokens; i++) {
        size += size_of_token(tokens->tokens[i]->token);
    }
    return size;
}

bool tokens_may_hold_long_name(const char *sql)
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

void tokens_announce_long_names(Backend *backend, Arena *scratch, const char *sql,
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
