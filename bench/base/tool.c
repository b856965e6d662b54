#include "bench/base/tool.h"

#include "engine/base/backend.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const int64_t NANOSECONDS_BETWEEN_LOG_LINES = 5000000000;

/* Signals and exit handlers take no argument, so this is the state of the process. */
static Arena *program_arena;
static atomic_bool is_interrupted;
static int64_t last_progress_time;

static void clean_up(void)
{
    arena_destroy(program_arena);
}

static void note_interrupt(int signal_number UNUSED)
{
    atomic_store(&is_interrupted, true);
}

Arena *tool_start(void)
{
    /* A sweep holds all its engines at once, and each engine about 20 descriptors. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    program_arena = arena_create(NULL);
    atexit(clean_up);
    signal(SIGINT, note_interrupt);
    signal(SIGTERM, note_interrupt);
    signal(SIGHUP, note_interrupt);
    signal(SIGPIPE, SIG_IGN);
    setenv("LC_ALL", "C.UTF-8", true); /* For gnuplot, which is given UTF-8. */
    return program_arena;
}

bool tool_is_interrupted(void)
{
    return atomic_load_explicit(&is_interrupted, memory_order_relaxed);
}

void tool_clear_progress(void)
{
    if (isatty(STDERR_FILENO)) {
        fputs("\r\033[K", stderr);
    }
}

PRINTF_FORMAT(2, 0)
static void print_line(const char *prefix, const char *format, va_list arguments)
{
    tool_clear_progress();
    fputs(prefix, stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void tool_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("execlab-bench: ", format, arguments);
    va_end(arguments);
    exit(EXIT_TROUBLE);
}

void tool_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("warning: ", format, arguments);
    va_end(arguments);
}

void tool_refuse_option(int option, const char *word, const char *command)
{
    if (option == '?' && strncmp(word, "--", 2) != 0) {
        tool_fail("there is no option -%c; see %s --help", optopt, command);
    }
    tool_fail("%.*s %s; see %s --help", (int)strcspn(word, "= "), word,
              option == ':' ? "needs a value" : "is not an option, or not in that form", command);
}

void tool_progress(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (isatty(STDERR_FILENO)) {
        tool_clear_progress();
        vfprintf(stderr, format, arguments);
    } else if (clock_now() - last_progress_time > NANOSECONDS_BETWEEN_LOG_LINES) {
        last_progress_time = clock_now();
        print_line("", format, arguments);
    }
    va_end(arguments);
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int kind UNUSED,
                        struct FTW *place UNUSED)
{
    return remove(path);
}

static void remove_folder(void *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *tool_temporary_folder(Arena *owner)
{
    const char *parent = getenv("TMPDIR");
    return tool_temporary_folder_in(owner, parent != NULL ? parent : "/tmp");
}

const char *tool_temporary_folder_in(Arena *owner, const char *parent)
{
    char *path = arena_format(owner, "%s/execlab-bench-XXXXXX", parent);
    if (mkdtemp(path) == NULL) {
        tool_fail("cannot create %s: %s", path, strerror(errno));
    }
    arena_on_reset(owner, remove_folder, path);
    return path;
}
