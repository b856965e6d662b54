/* texts.h: lists of strings. */
#pragma once

#include "engine/base/list.h"

bool texts_contain(const List *texts, const char *text);
void texts_add_once(Arena *arena, List *texts, const char *text);
const char *texts_join(Arena *arena, const List *texts, const char *separator);

/* The texts as "(a, b)", in which a null pointer is NULL. */
const char *texts_as_row(Arena *arena, const List *texts);

/* Lists of texts as " (a, b) (c, NULL)", sorted. */
const char *texts_as_sorted_rows(Arena *arena, const List *rows);
