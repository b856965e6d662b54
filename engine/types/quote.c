/* quote.c: names and text written so that SQL reads them back. In PostgreSQL: quote.c. */
#include "engine/types/quote.h"

#include "engine/types/scan.h"

#include <stdio.h>

/* The keywords that cannot stand everywhere as a name, each between blanks. */
static const char KEYWORDS[] =
    " all analyse analyze and any array as asc asymmetric authorization between bigint binary bit "
    "boolean both case cast char character check coalesce collate collation column concurrently "
    "constraint create cross current_catalog current_date current_role current_schema "
    "current_time current_timestamp current_user dec decimal default deferrable desc distinct do "
    "else end except exists extract false fetch float for foreign freeze from full grant "
    "greatest group grouping having ilike in initially inner inout int integer intersect "
    "interval into is isnull join json json_array json_arrayagg json_exists json_object "
    "json_objectagg json_query json_scalar json_serialize json_table json_value lateral leading "
    "least left like limit localtime localtimestamp merge_action national natural nchar none "
    "normalize not notnull null nullif numeric offset on only or order out outer overlaps "
    "overlay placing position precision primary real references returning right row select "
    "session_user setof similar smallint some substring symmetric system_user table tablesample "
    "then time timestamp to trailing treat trim true union unique user using values varchar "
    "variadic verbose when where window with xmlattributes xmlconcat xmlelement xmlexists "
    "xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize xmltable ";

static bool needs_quotes(const char *name)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (length == 0 || name[length] != '\0' || ascii_is_digit(name[0])) {
        return true;
    }
    char word[NAME_SIZE];
    return snprintf(word, sizeof word, " %s ", name) < NAME_SIZE && strstr(KEYWORDS, word) != NULL;
}

void quote_escaping(Value text, char quote, char escape, TextBuffer *output)
{
    text_buffer_append_character(output, quote);
    for (size_t i = 0; i < text.length; i++) {
        if (text.bytes[i] == quote || text.bytes[i] == escape) {
            text_buffer_append_character(output, escape);
        }
        text_buffer_append_character(output, text.bytes[i]);
    }
    text_buffer_append_character(output, quote);
}

char *quote_string(Arena *arena, const char *string, char quote)
{
    TextBuffer quoted = text_buffer(arena);
    quote_escaping(value_from_string(string), quote, quote, &quoted);
    return quoted.data;
}

const char *quote_name(Arena *arena, const char *name)
{
    return needs_quotes(name) ? quote_string(arena, name, '"') : name;
}

void quote_text(Value text, TextBuffer *output)
{
    quote_escaping(text, '\'', '\'', output);
}
