/* text_list.h: lists of strings. */
#pragma once

#include "engine/base/list.h"

bool text_list_contains(const List *texts, const char *text);
void text_list_add_once(Arena *arena, List *texts, const char *text);
const char *text_list_join(Arena *arena, const List *texts, const char *separator);

/* The texts as "(a, b)", in which a null pointer is NULL. */
const char *text_list_as_row(Arena *arena, const List *texts);

/* Lists of texts as " (a, b) (c, NULL)", sorted. */
const char *text_list_as_sorted_rows(Arena *arena, const List *rows);
