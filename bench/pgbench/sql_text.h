/* sql_text.h: finds the SQL in a pgbench script. In PostgreSQL: psqlscan.l. */
#pragma once

/* Past any blanks, comments and semicolons. */
const char *sql_text_find_start(const char *text);

/* The first semicolon or backslash outside quotes and comments, or the end of the text. */
const char *sql_text_find_end(const char *text);
