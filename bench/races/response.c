#include "bench/races/response.h"

#include "engine/base/text_buffer.h"

#include <stdlib.h>
#include <string.h>

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

const char *response_format_rows(Arena *arena, const Response *response)
{
    List texts = {0};
    list_for_each (const List, row, &response->rows) {
        TextBuffer text = text_buffer(arena);
        for (int i = 0; i < row->count; i++) {
            text_buffer_append(&text, i == 0 ? "" : ", ");
            text_buffer_append(&text, row->items[i] != NULL ? row->items[i] : "NULL");
        }
        list_append(arena, &texts, text.data);
    }
    if (texts.count > 1) {
        qsort(texts.items, texts.count, sizeof(void *), compare_texts);
    }
    TextBuffer all = text_buffer(arena);
    list_for_each (const char, text, &texts) {
        text_buffer_format(&all, " (%s)", text);
    }
    return all.data;
}

List response_first_column(Arena *arena, const Response *response)
{
    List values = {0};
    list_for_each (const List, row, &response->rows) {
        list_append(arena, &values, arena_copy_string(arena, row->items[0]));
    }
    return values;
}
