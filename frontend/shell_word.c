#include "frontend/shell_word.h"

#include "engine/base/text_buffer.h"

#include <string.h>

static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.,/=:";

const char *shell_word(Arena *arena, const char *word)
{
    if (*word != '\0' && word[strspn(word, PLAIN)] == '\0') {
        return word;
    }
    TextBuffer quoted = text_buffer(arena);
    text_buffer_append_character(&quoted, '\'');
    for (; *word != '\0'; word++) {
        text_buffer_format(&quoted, "%s%c", *word == '\'' ? "'\\'" : "", *word);
    }
    text_buffer_append_character(&quoted, '\'');
    return quoted.data;
}
