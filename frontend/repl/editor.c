/* editor.c: the prompt, the history file and the Tab key. In PostgreSQL: psql/input.c. */
#include "frontend/repl/editor.h"

#include "engine/types/scan.h"
#include "frontend/repl/completion.h"

#include <errno.h>
#include <histedit.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    HISTORY_LENGTH = 1000,
    MOST_LISTED_COMPLETIONS = 60,
    LISTING_WIDTH = 78
};

typedef struct Editor {
    Arena *arena;
    EditLine *line_editor;
    History *history;
    const char *history_path; /* NULL keeps none. */
    ExeclabEngine *engine;
    ExeclabConnection *connection;
    Script *script;
    const atomic_int *ending_signal;
    TextBuffer prompt;
} Editor;

static Editor *editor_of(EditLine *line_editor)
{
    Editor *editor = NULL;
    el_get(line_editor, EL_CLIENTDATA, &editor);
    return editor;
}

static char *give_prompt(EditLine *line_editor)
{
    return editor_of(line_editor)->prompt.data;
}

static void build_prompt(Editor *editor, char continuation)
{
    char status = execlab_transaction_status(editor->connection);
    const char *mark = status == 'T' ? "*" : status == 'E' ? "!" : "";
    text_buffer_clear(&editor->prompt);
    if (continuation == PROMPT_COPY) {
        text_buffer_append(&editor->prompt, ">> ");
    } else {
        text_buffer_format(&editor->prompt, "execlab%c%s# ", continuation, mark);
    }
}

static void list_completions(const List *words)
{
    size_t width = LISTING_WIDTH;
    for (int i = 0; i < words->count && i < MOST_LISTED_COMPLETIONS; i++) {
        size_t length = strlen(words->items[i]) + 2;
        bool wraps = width + length > LISTING_WIDTH;
        width = wraps ? length : width + length;
        printf("%s%s  ", wraps ? "\n" : "", (const char *)words->items[i]);
    }
    if (words->count > MOST_LISTED_COMPLETIONS) {
        printf("\n... and %d more", words->count - MOST_LISTED_COMPLETIONS);
    }
    putchar('\n');
}

/* Nobody types the next key so soon. */
static bool is_pasting(void)
{
    int waiting_bytes = 0;
    return ioctl(STDIN_FILENO, FIONREAD, &waiting_bytes) == 0 && waiting_bytes > 0;
}

static unsigned char complete_word(EditLine *line_editor, UNUSED int key)
{
    if (is_pasting()) {
        el_insertstr(line_editor, "\t");
        return CC_REFRESH;
    }
    Editor *editor = editor_of(line_editor);
    Arena *arena = arena_create_child(editor->arena);
    const LineInfo *line = el_line(line_editor);
    const char *typed = arena_copy_substring(arena, line->buffer, line->cursor - line->buffer);
    Completion completion = completion_find(arena, editor->engine, editor->script, typed);

    unsigned char action = CC_REFRESH_BEEP;
    if (*completion.insertion != '\0') {
        el_insertstr(line_editor, completion.insertion);
        action = CC_REFRESH;
    } else if (completion.candidates.count > 1) {
        list_completions(&completion.candidates);
        action = CC_REDISPLAY;
    }
    arena_destroy(arena);
    return action;
}

/* The lines of one statement come back as one entry. */
static void remember(Editor *editor, char prompt, const char *line)
{
    HistEvent event;
    if (prompt == PROMPT_COPY || line[strspn(line, " \t")] == '\0') {
        return;
    }
    if (prompt != PROMPT_READY && history(editor->history, &event, H_FIRST) == 0) {
        history(editor->history, &event, H_ADD, "\n");
        history(editor->history, &event, H_ADD, line);
    } else {
        history(editor->history, &event, H_ENTER, line);
    }
}

/* As in psql, these words alone at a fresh prompt are not the start of a statement. */
static void translate_plain_word(TextBuffer *line)
{
    const char *cursor = line->data;
    scan_spaces(&cursor);
    bool is_help = scan_word(&cursor, "help");
    if (is_help || scan_word(&cursor, "quit") || scan_word(&cursor, "exit")) {
        scan_character(&cursor, ';');
        if (scan_is_finished(cursor)) {
            text_buffer_clear(line);
            text_buffer_append(line, is_help ? "\\?" : "\\q");
        }
    }
}

static InputStatus read_typed_line(Input *input, char prompt, TextBuffer *line)
{
    Editor *editor = input->source;
    if (atomic_load(editor->ending_signal) != 0) {
        return INPUT_END;
    }
    build_prompt(editor, prompt);
    fflush(stdout);
    el_resize(editor->line_editor);

    int count = 0;
    const char *typed = el_gets(editor->line_editor, &count);
    if (typed == NULL) {
        bool is_interrupted = count < 0 && errno == EINTR;
        putchar('\n');
        return is_interrupted ? INPUT_INTERRUPTED : INPUT_END;
    }
    size_t length = strlen(typed);
    text_buffer_append_bytes(line, typed,
                             length > 0 && typed[length - 1] == '\n' ? length - 1 : length);
    remember(editor, prompt, line->data);
    if (prompt == PROMPT_READY) {
        translate_plain_word(line);
    }
    return INPUT_LINE;
}

static const char *find_history_path(Arena *arena)
{
    const char *chosen = getenv("EXECLAB_HISTORY");
    if (chosen != NULL) {
        return *chosen != '\0' ? chosen : NULL;
    }
    const char *home = getenv("HOME");
    return home != NULL ? arena_format(arena, "%s/.execlab_history", home) : NULL;
}

static void close_editor(void *resource)
{
    Editor *editor = resource;
    HistEvent event;
    if (editor->history_path != NULL && strcmp(editor->history_path, "/dev/null") != 0) {
        history(editor->history, &event, H_SAVE, editor->history_path);
    }
    el_end(editor->line_editor);
    history_end(editor->history);
}

static void configure(Editor *editor)
{
    HistEvent event;
    history(editor->history, &event, H_SETSIZE, HISTORY_LENGTH);
    if (editor->history_path != NULL) {
        history(editor->history, &event, H_LOAD, editor->history_path);
    }

    EditLine *line_editor = editor->line_editor;
    el_set(line_editor, EL_CLIENTDATA, editor);
    el_set(line_editor, EL_EDITOR, "emacs");
    el_set(line_editor, EL_SIGNAL, 1);
    el_set(line_editor, EL_PROMPT, give_prompt);
    el_set(line_editor, EL_HIST, history, editor->history);
    /* The narrow form of this call leaks its strings. */
    el_wset(line_editor, EL_ADDFN, L"complete-word", L"Complete a word", complete_word);
    el_set(line_editor, EL_BIND, "^I", "complete-word", NULL);
    el_set(line_editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(line_editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_set(line_editor, EL_BIND, "\\e[3~", "ed-delete-next-char", NULL);
    el_source(line_editor, NULL);
}

Input editor_open(Arena *arena, ExeclabEngine *engine, ExeclabConnection *connection,
                  Script *script, const atomic_int *ending_signal)
{
    Editor *editor = ARENA_NEW(arena, Editor);
    *editor = (Editor){
        .arena = arena,
        .line_editor = el_init("execlab", stdin, stdout, stderr),
        .history = history_init(),
        .history_path = find_history_path(arena),
        .engine = engine,
        .connection = connection,
        .script = script,
        .ending_signal = ending_signal,
        .prompt = text_buffer(arena),
    };
    arena_on_reset(arena, close_editor, editor);
    configure(editor);
    return (Input){.read_line = read_typed_line, .source = editor, .is_interactive = true};
}
