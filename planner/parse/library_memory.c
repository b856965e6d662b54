/*
 * library_memory.c: the figures are the growth of VmPeak over 50,000 repeats of the densest forms
 * that we found, such as "a+a*a," and "TABLE a;", with a margin.
 */
#include "planner/parse/library_memory.h"

#include <ctype.h>
#include <limits.h>

enum {
    BYTES_AT_LEAST = 64 * 1024,
    BYTES_PER_BYTE = 8,
    BYTES_PER_SCANNED_TOKEN = 160,
    BYTES_PER_SEPARATOR = 32,
    BYTES_PER_LITERAL = 600,
    BYTES_PER_OTHER_TOKEN = 1300,
};

/* It takes the inside of a string for tokens too. A number may be followed at once by a word. */
size_t library_memory_to_scan(const char *sql)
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

size_t library_memory_to_parse(size_t length, const PgQuery__ScanResult *tokens)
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
