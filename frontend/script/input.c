/* input.c: reads a script file line by line, whichever editor saved it. */
#include "frontend/script/input.h"

#include "engine/types/text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

typedef struct FileSource {
    FILE *file;
    bool needs_check;   /* The whole file is still to be checked for its encoding. */
    bool is_past_start; /* The first line, which may hold a byte-order mark, has been read. */
    bool has_line_feed; /* Once one is seen, a lone carriage return is text and ends no line. */
} FileSource;

static bool ends_line(FileSource *source, int character)
{
    if (character == '\r') {
        character = getc_unlocked(source->file);
        if (character != '\n') {
            ungetc(character, source->file);
            return !source->has_line_feed || character == EOF;
        }
    }
    source->has_line_feed |= character == '\n';
    return character == '\n';
}

static InputStatus check_encoding(TextBuffer *line)
{
    size_t valid = text_valid_length(line->data, line->length);
    if (valid == line->length) {
        return INPUT_LINE;
    }

    unsigned char byte = line->data[valid];
    size_t column = text_character_count(value_from_bytes(line->data, valid)) + 1;
    text_buffer_clear(line);
    text_buffer_format(line, "byte 0x%02x in column %zu is not UTF-8 text: save the file as UTF-8",
                       byte, column);
    return INPUT_FAILED;
}

static InputStatus read_next_line(FileSource *source, TextBuffer *line)
{
    int character;
    while ((character = getc_unlocked(source->file)) != EOF && !ends_line(source, character)) {
        text_buffer_append_character(line, (char)character);
    }
    if (ferror(source->file)) {
        text_buffer_clear(line);
        text_buffer_format(line, "could not read the script: %s", strerror(errno));
        return INPUT_FAILED;
    }
    if (character == EOF && line->length == 0) {
        return INPUT_END;
    }

    static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
    size_t mark_length = strlen(BYTE_ORDER_MARK);
    if (!source->is_past_start && strncmp(line->data, BYTE_ORDER_MARK, mark_length) == 0) {
        line->length -= mark_length;
        memmove(line->data, line->data + mark_length, line->length + 1);
    }
    source->is_past_start = true;
    return check_encoding(line);
}

/* Reads to the end and goes back, so that a file in another encoding is not half run. */
static bool check_whole_file(LineInput *input, TextBuffer *line)
{
    FileSource trial = *(FileSource *)input->source;
    off_t start = ftello(trial.file);
    int lines_read = 0;
    InputStatus status;
    while ((status = read_next_line(&trial, line)) == INPUT_LINE) {
        text_buffer_clear(line);
        lines_read++;
    }
    if (status == INPUT_FAILED) {
        input->line_number += lines_read;
        return false;
    }
    fseeko(trial.file, start, SEEK_SET);
    return true;
}

static InputStatus read_file_line(LineInput *input, UNUSED char prompt, TextBuffer *line)
{
    FileSource *source = input->source;
    if (source->needs_check) {
        source->needs_check = false;
        if (!check_whole_file(input, line)) {
            return INPUT_FAILED;
        }
    }
    return read_next_line(source, line);
}

LineInput input_from_file(Arena *arena, FILE *file, const char *path)
{
    struct stat status;
    FileSource *source = ARENA_NEW(arena, FileSource);
    source->file = file;
    source->needs_check = fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode);
    return (LineInput){.read_line = read_file_line, .source = source, .path = path};
}

InputStatus input_read_line(LineInput *input, char prompt, TextBuffer *line)
{
    text_buffer_clear(line);
    InputStatus status = input->read_line(input, prompt, line);
    if (status != INPUT_END) {
        input->line_number++;
    }
    return status;
}
