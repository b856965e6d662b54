#include "bench/report/csv.h"

#include "bench/base/io.h"
#include "bench/base/tool.h"
#include "engine/types/quote.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const COLUMNS[] = {"study",  "experiment", "variant", "n",
                                      "metric", "value",      "low",     "high"};

CsvRow csv_describe(const Point *point, int metric)
{
    return (CsvRow){
        .study = point->sweep->study->name,
        .experiment = point->sweep->experiment->name,
        .variant = point->curve->variant->name,
        .size = point->sweep->sizes[point->size],
        .metric = metric_name(metric),
        .estimate = point->metrics[metric],
    };
}

/* A spreadsheet would run a name that starts like a formula, so that gets an apostrophe first. */
static bool starts_like_formula(const char *name)
{
    return *name != '\0' && strchr("=+-@\t\r", *name) != NULL;
}

static const char *quote_if_needed(Arena *arena, const char *name)
{
    if (starts_like_formula(name)) {
        return quote_string(arena, arena_format(arena, "'%s", name), '"');
    }
    return strpbrk(name, ",;\"\r\n") != NULL ? quote_string(arena, name, '"') : name;
}

void csv_write_header(FILE *output)
{
    for (int i = 0; i < ARRAY_LENGTH(COLUMNS); i++) {
        fprintf(output, "%s%c", COLUMNS[i], i + 1 < ARRAY_LENGTH(COLUMNS) ? ',' : '\n');
    }
}

void csv_write_sweep(Arena *arena, FILE *output, const Sweep *sweep)
{
    list_for_each (const Point, point, &sweep->points) {
        for (int metric = 0; metric < METRIC_COUNT; metric++) {
            if (!point->has[metric]) {
                continue;
            }
            CsvRow row = csv_describe(point, metric);
            fprintf(output, "%s,%s,%s,", quote_if_needed(arena, row.study),
                    quote_if_needed(arena, row.experiment), quote_if_needed(arena, row.variant));
            fprintf(output, "%.0f,%s,%.12g,%.12g,%.12g\n", row.size, row.metric, row.estimate.value,
                    row.estimate.low, row.estimate.high);
        }
    }
}

/* Reads one line's fields, and moves *text past it. */
static List read_fields(Arena *arena, const char **text)
{
    List fields = {0};
    TextBuffer field = text_buffer(arena);
    bool is_quoted = false;
    for (char character = '\0'; character != '\n' && **text != '\0';) {
        character = *(*text)++;
        if (character == '"' && !(is_quoted && **text == '"')) {
            is_quoted = !is_quoted;
        } else if (character == '\n' || (character == ',' && !is_quoted)) {
            const char *value = definition_trim(arena, field.data, field.data + field.length);
            bool is_guarded = value[0] == '\'' && starts_like_formula(value + 1);
            list_append(arena, &fields, value + is_guarded);
            field = text_buffer(arena);
        } else {
            text_buffer_append_character(&field, character);
            *text += character == '"';
        }
    }
    return fields;
}

static double read_number(const char *const *fields, int column, const char *origin)
{
    const char *text = fields[column];
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end != '\0' || !isfinite(number)) {
        tool_fail("%s: %s is \"%s\", which is not a number such as 1234.5", origin, COLUMNS[column],
                  text);
    }
    return number;
}

/* Where each of the COLUMNS is in the file, since a spreadsheet may have moved them. */
typedef struct CsvHeader {
    int width;
    int places[ARRAY_LENGTH(COLUMNS)];
} CsvHeader;

static CsvHeader read_header(Arena *arena, const char **text, const char *path)
{
    const char *line = *text;
    List fields = read_fields(arena, text);
    CsvHeader header = {.width = fields.count};
    for (int column = 0; column < ARRAY_LENGTH(COLUMNS); column++) {
        int place = 0;
        while (place < fields.count && strcasecmp(fields.items[place], COLUMNS[column]) != 0) {
            place++;
        }
        if (place == fields.count) {
            tool_fail("%s:1: column %d should be \"%s\"; the file must start with the header that "
                      "--format csv writes, separated by commas, but starts with \"%.*s\"",
                      path, column + 1, COLUMNS[column], (int)strcspn(line, "\n"), line);
        }
        header.places[column] = place;
    }
    return header;
}

static const CsvRow *read_row(Arena *arena, const List *line, const CsvHeader *header,
                              const char *origin)
{
    if (line->count != header->width) {
        tool_fail("%s: there are %d fields, but the header has %d", origin, line->count,
                  header->width);
    }
    const char *fields[ARRAY_LENGTH(COLUMNS)];
    for (int column = 0; column < ARRAY_LENGTH(COLUMNS); column++) {
        fields[column] = line->items[header->places[column]];
    }
    CsvRow row = {fields[0], fields[1], fields[2], read_number(fields, 3, origin),
                  .metric = fields[4]};
    row.estimate = (Estimate){read_number(fields, 5, origin), read_number(fields, 6, origin),
                              read_number(fields, 7, origin)};
    if (row.estimate.low > row.estimate.value || row.estimate.value > row.estimate.high) {
        tool_fail("%s: the value is not between low and high", origin);
    }
    return arena_copy(arena, &row, sizeof(row));
}

List csv_read(Arena *arena, const char *path)
{
    const char *text = io_read_text(arena, path);
    CsvHeader header = read_header(arena, &text, path);

    List rows = {0};
    for (int line = 2; *text != '\0'; line++) {
        bool is_blank = text[strspn(text, ", \t")] == '\n';
        List fields = read_fields(arena, &text);
        if (!is_blank) {
            const char *origin = arena_format(arena, "%s:%d", path, line);
            const CsvRow *row = read_row(arena, &fields, &header, origin);
            if (csv_find(&rows, row) != NULL) {
                tool_fail("%s: %s of %s at %.0f is there twice; give each sweep its own file",
                          origin, row->metric, row->variant, row->size);
            }
            list_append(arena, &rows, row);
        }
    }
    return rows;
}

const CsvRow *csv_find(const List *rows, const CsvRow *wanted)
{
    list_for_each (const CsvRow, row, rows) {
        if (row->size == wanted->size && strcmp(row->metric, wanted->metric) == 0 &&
            strcmp(row->variant, wanted->variant) == 0 &&
            strcmp(row->experiment, wanted->experiment) == 0 &&
            strcmp(row->study, wanted->study) == 0) {
            return row;
        }
    }
    return NULL;
}
