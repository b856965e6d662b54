/* scan.c: steps for reading a string, shared by the types' input functions. */
#include "engine/types/scan.h"

#include <string.h>

int ascii_digit_value(char character)
{
    if (ascii_is_digit(character)) {
        return character - '0';
    }
    char letter = ascii_to_lower(character);
    return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

void scan_spaces(const char **cursor)
{
    while (ascii_is_space(**cursor)) {
        (*cursor)++;
    }
}

bool scan_character(const char **cursor, char expected)
{
    if (**cursor != expected) {
        return false;
    }
    (*cursor)++;
    return true;
}

bool scan_sign(const char **cursor)
{
    return !scan_character(cursor, '+') && scan_character(cursor, '-');
}

bool scan_word(const char **cursor, const char *word)
{
    size_t length = strlen(word);
    bool is_next = strncasecmp(*cursor, word, length) == 0 && !ascii_is_letter((*cursor)[length]);
    *cursor += is_next ? length : 0;
    return is_next;
}

int scan_digits(const char **cursor, int64_t *number)
{
    int count = 0;
    *number = 0;
    for (; ascii_is_digit(**cursor); (*cursor)++, count++) {
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, **cursor - '0', number)) {
            *number = INT64_MAX;
        }
    }
    return count;
}

double scan_fraction(const char **cursor)
{
    if (!scan_character(cursor, '.')) {
        return 0;
    }
    /* Both stay exact, so the quotient is correctly rounded. */
    double numerator = 0;
    double denominator = 1;
    for (; ascii_is_digit(**cursor); (*cursor)++) {
        if (denominator < 1e15) {
            numerator = numerator * 10 + (**cursor - '0');
            denominator *= 10;
        }
    }
    return numerator / denominator;
}

bool scan_is_finished(const char *cursor)
{
    scan_spaces(&cursor);
    return *cursor == '\0';
}
