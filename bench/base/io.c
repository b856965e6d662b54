#include "bench/base/io.h"

#include "bench/base/tool.h"
#include "frontend/script/input.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

void io_append_words(Arena *arena, List *command, ...)
{
    va_list words;
    va_start(words, command);
    for (const char *word; (word = va_arg(words, const char *)) != NULL;) {
        list_append(arena, command, word);
    }
    va_end(words);
}

pid_t io_start(Arena *arena, const List *command, const char *output_path, bool is_apart)
{
    List words = {0};
    list_append_all(arena, &words, command);
    list_append(arena, &words, NULL);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output_path,
                                     O_WRONLY | O_CREAT | O_TRUNC, DEFFILEMODE);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    if (is_apart) {
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    }
    pid_t child;
    int error =
        posix_spawnp(&child, words.items[0], &actions, &attributes, (char **)words.items, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error == 0 ? child : -1;
}

int io_await(pid_t child)
{
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        return PROGRAM_NOT_FOUND;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_TROUBLE;
}

int io_run(Arena *arena, const List *command, const char *output_path)
{
    return io_await(io_start(arena, command, output_path, false));
}

FILE *io_begin(const char *path)
{
    FILE *file = fopen(path, "w");
    if (file == NULL) {
        tool_fail("cannot write %s: %s", path, strerror(errno));
    }
    return file;
}

void io_finish(FILE *file, const char *path)
{
    bool has_failed = ferror(file) != 0;
    if (fclose(file) != 0 || has_failed) {
        tool_fail("cannot write %s: %s", path, strerror(errno));
    }
}

void io_create_folder(Arena *arena, const char *path)
{
    for (const char *end = path; *end != '\0';) {
        end = strchrnul(end + 1, '/');
        mkdir(arena_copy_substring(arena, path, end - path), ACCESSPERMS);
    }
    if (access(arena_format(arena, "%s/.", path), W_OK) != 0 || *path == '\0') {
        tool_fail("cannot write in the folder \"%s\": %s", path, strerror(errno));
    }
}

const char *io_read_text(Arena *arena, const char *path)
{
    FILE *file = fopen(path, "r");
    if (file == NULL) {
        tool_fail("cannot read %s: %s", path, strerror(errno));
    }
    LineInput input = input_from_file(arena, file, path);
    TextBuffer text = text_buffer(arena);
    TextBuffer line = text_buffer(arena);
    InputStatus status;
    while ((status = input_read_line(&input, PROMPT_READY, &line)) == INPUT_LINE) {
        text_buffer_format(&text, "%s\n", line.data);
    }
    fclose(file);
    if (status == INPUT_FAILED) {
        tool_fail("%s:%d: %s", path, input.line_number, line.data);
    }
    return text.data;
}
