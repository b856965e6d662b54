#include "bench/races/text_list.h"

#include "engine/base/text_buffer.h"

#include <stdlib.h>
#include <string.h>

bool text_list_contains(const List *texts, const char *text)
{
    return name_is_among(text, (const char *const *)texts->items, texts->count);
}

void text_list_add_once(Arena *arena, List *texts, const char *text)
{
    if (!text_list_contains(texts, text)) {
        list_append(arena, texts, text);
    }
}

const char *text_list_join(Arena *arena, const List *texts, const char *separator)
{
    TextBuffer joined = text_buffer(arena);
    for (int i = 0; i < texts->count; i++) {
        text_buffer_append(&joined, i == 0 ? "" : separator);
        text_buffer_append(&joined, texts->items[i] != NULL ? texts->items[i] : "NULL");
    }
    return joined.data;
}

const char *text_list_as_row(Arena *arena, const List *texts)
{
    return arena_format(arena, "(%s)", text_list_join(arena, texts, ", "));
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

const char *text_list_as_sorted_rows(Arena *arena, const List *rows)
{
    List texts = {0};
    list_for_each (const List, row, rows) {
        list_append(arena, &texts, text_list_join(arena, row, ", "));
    }
    if (texts.count == 0) {
        return "";
    }
    qsort(texts.items, texts.count, sizeof(void *), compare_texts);
    return arena_format(arena, " (%s)", text_list_join(arena, &texts, ") ("));
}
