/* sql_text.h: the quotes, comments and words of SQL in a script. In PostgreSQL: psqlscan.l. */
#pragma once

#include "engine/types/scan.h"

#include <stddef.h>

/* Each value is also the character that psql's prompt shows there. */
typedef enum Quoting {
    QUOTING_NONE = 0,
    QUOTING_STRING = '\'',
    QUOTING_IDENTIFIER = '"',
    QUOTING_DOLLAR = '$',
    QUOTING_COMMENT = '*',
} Quoting;

/* The quote or comment that the text so far has left open. Zeroed, there is none. */
typedef struct OpenQuote {
    Quoting kind;
    bool has_escapes; /* It is an E'...'. */
    int comment_depth;
    const char *tag; /* Of a dollar quote. It points into the text that opened it. */
    size_t tag_length;
} OpenQuote;

/* Whether it can be part of a variable's name or of a word of SQL. */
static inline bool is_word_character(char character)
{
    bool is_beyond_ascii = (unsigned char)character >= 0x80;
    return is_beyond_ascii || character == '_' || ascii_is_letter(character) ||
           ascii_is_digit(character);
}

/* Past one word, quote, comment or other character, or past the rest of the one that is open. */
const char *sql_text_skip_token(OpenQuote *quote, const char *text);

/* Past any blanks, comments and semicolons. */
const char *sql_text_find_start(const char *text);

/* The first semicolon or backslash outside quotes and comments, or the end of the text. */
const char *sql_text_find_end(const char *text);

/* Whether its start is one of these, in either case. The array ends in NULL. */
bool sql_text_starts_with_one(const char *text, const char *const *beginnings);
