/* scan.h: steps for reading a string. Each moves the cursor past what it accepts. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Unlike those of ctype.h, these ignore the locale and take any char. */
static inline bool ascii_is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static inline bool ascii_is_space(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

static inline char ascii_to_lower(char character)
{
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

static inline char ascii_to_upper(char character)
{
    return character >= 'a' && character <= 'z' ? character - 'a' + 'A' : character;
}

static inline bool ascii_is_letter(char character)
{
    return ascii_to_lower(character) != ascii_to_upper(character);
}

/* The value of a hexadecimal digit, or -1. */
int ascii_digit_value(char character);

void scan_spaces(const char **cursor);
bool scan_character(const char **cursor, char expected);

/* Takes any sign, and returns whether it was a minus. */
bool scan_sign(const char **cursor);

/* Takes `word`, given in lower case and written in any, unless another letter follows. */
bool scan_word(const char **cursor, const char *word);

/* Returns how many decimal digits it took. A number too large for `number` gives INT64_MAX. */
int scan_digits(const char **cursor, int64_t *number);

/* Takes any point with its digits, and returns their value. */
double scan_fraction(const char **cursor);

/* Whether only white space is left. */
bool scan_is_finished(const char *cursor);
