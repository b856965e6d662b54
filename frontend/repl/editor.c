/* editor.c: the prompt, the history and the Tab key. In PostgreSQL: input.c and tab-complete.c. */
#include "frontend/repl/repl.h"

#include "engine/base/settings_table.h"
#include "engine/types/scan.h"

#include <errno.h>
#include <glob.h>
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
    Repl *repl;
    EditLine *line_editor;
    History *history;
    char prompt[sizeof "execlab=*# "];
} Editor;

static const char KEYWORDS[] =
    "ALTER ANALYZE ATTACH BEGIN CASCADE CHECKPOINT COLUMN COMMIT CONFLICT CONSTRAINT COPY CREATE "
    "DEALLOCATE DEFAULT DELETE DETACH DISTINCT DROP EXECUTE EXPLAIN FOREIGN FROM GRANT GROUP "
    "HAVING INDEX INSERT INTO JOIN LIMIT LOCK MODULUS ORDER PARTITION PREPARE PRIMARY RANGE "
    "REFERENCES REMAINDER RESET RETURNING REVOKE ROLLBACK SELECT SET SHOW TABLE TRUNCATE UNIQUE "
    "UPDATE VACUUM VALUES WHERE WITH WORK";

static const char VIEWS[] = "execlab_strategies execlab_work pg_locks pg_settings";

typedef struct Completions {
    Arena *arena;
    const char *prefix;
    List found;
} Completions;

static void offer(Completions *search, const char *word)
{
    if (strncasecmp(word, search->prefix, strlen(search->prefix)) == 0) {
        list_append(search->arena, &search->found, arena_copy_string(search->arena, word));
    }
}

static List split_words(Arena *arena, const char *text)
{
    static const char SEPARATORS[] = " \t\n=,;()'";
    List words = {0};
    while (true) {
        text += strspn(text, SEPARATORS);
        size_t length = strcspn(text, SEPARATORS);
        list_append(arena, &words, arena_copy_substring(arena, text, length));
        text += length;
        if (*text == '\0') {
            return words; /* The last word is empty if the text ends in a separator. */
        }
    }
}

/* Keywords follow the letter case that the person began with. */
static void offer_each(Completions *search, const char *text)
{
    bool is_lower_case = ascii_to_upper(*search->prefix) != *search->prefix;
    List words = split_words(search->arena, text);
    list_for_each (char, word, &words) {
        for (char *letter = word; is_lower_case && *letter != '\0'; letter++) {
            *letter = ascii_to_lower(*letter);
        }
        offer(search, word);
    }
}

static void offer_files(Completions *search)
{
    glob_t files;
    if (glob(arena_format(search->arena, "%s*", search->prefix), GLOB_MARK, NULL, &files) == 0) {
        for (size_t i = 0; i < files.gl_pathc; i++) {
            offer(search, files.gl_pathv[i]);
        }
        globfree(&files);
    }
}

static void offer_rows(void *search, ExeclabPortal *portal)
{
    while (execlab_step(portal) == EXECLAB_ROW) {
        offer(search, execlab_value(portal, 0, EXECLAB_TEXT).data);
    }
}

/* On a connection of its own, so that the person's counters and transaction stay as they are. */
static void offer_names(Completions *search, ExeclabEngine *engine)
{
    ExeclabConnection *connection = execlab_connect(engine, NULL, NULL, NULL);
    if (connection != NULL) {
        const char *sql =
            arena_format(search->arena,
                         "SELECT relname FROM pg_class WHERE relkind IN ('r', 'p') ORDER BY 1; "
                         "SELECT DISTINCT attname FROM ONLY pg_attribute WHERE attrelid >= %d "
                         "AND NOT attisdropped ORDER BY 1",
                         FIRST_USER_OID);
        execlab_query(connection, sql, offer_rows, search);
        execlab_disconnect(connection);
    }
}

static bool is_one_of(Arena *arena, const char *word, const char *choices)
{
    return strcasestr(choices, arena_format(arena, " %s ", word)) != NULL;
}

/* After SET NAME, its values; before, the names. Returns false for another kind of statement. */
static bool offer_settings(Completions *search, const List *words)
{
    if (words->count < 2 || !is_one_of(search->arena, words->items[0], " set show reset ")) {
        return false;
    }
    for (int i = 1; i < words->count - 1; i++) {
        const Setting *setting = setting_find(words->items[i]);
        if (setting != NULL) {
            for (int choice = 0; choice < setting->choice_count; choice++) {
                offer(search, setting->choices[choice].name);
            }
            return true;
        }
    }
    for (int i = 0; setting_at(i) != NULL; i++) {
        offer(search, setting_at(i)->name);
    }
    return true;
}

/* What all that was found adds to the prefix, with a blank if there is only one. */
static const char *find_insertion(const Completions *search)
{
    if (search->found.count == 0) {
        return "";
    }
    const char *first = search->found.items[0];
    size_t shared = strlen(first);
    list_for_each (const char, word, &search->found) {
        while (strncasecmp(first, word, shared) != 0) {
            shared--;
        }
    }
    size_t typed = strlen(search->prefix);
    bool is_complete = search->found.count == 1 && shared > 0 && first[shared - 1] != '/';
    return arena_format(search->arena, "%.*s%s", (int)(shared - typed), first + typed,
                        is_complete ? " " : "");
}

/* `typed` is the line up to the cursor. */
static Completions find_completions(Arena *arena, const Repl *repl, const char *typed)
{
    const char *semicolon = strrchr(typed, ';');
    List words = split_words(arena, semicolon != NULL ? semicolon + 1 : typed);
    Completions search = {.arena = arena, .prefix = words.items[words.count - 1]};
    const char *before = words.count > 1 ? words.items[words.count - 2] : "";
    if (search.prefix[0] == '\\') {
        List commands = script_commands(repl->script, arena);
        list_for_each (const ScriptCommand, command, &commands) {
            if (command->description != NULL) {
                offer(&search, arena_format(arena, "\\%s", command->name));
            }
        }
    } else if (is_one_of(arena, before, " \\i \\ir ")) {
        offer_files(&search);
    } else if (!offer_settings(&search, &words) && search.prefix[0] != '\0') {
        if (!is_one_of(arena, before, " from into update table join truncate \\d \\d+ \\dt ")) {
            offer_each(&search, KEYWORDS);
        }
        if (words.count > 1) {
            offer_each(&search, VIEWS);
            offer_names(&search, repl->engine);
        }
    }
    return search;
}

static Editor *editor_of(EditLine *line_editor)
{
    Editor *editor = NULL;
    el_get(line_editor, EL_CLIENTDATA, &editor);
    return editor;
}

static char *give_prompt(EditLine *line_editor)
{
    return editor_of(line_editor)->prompt;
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
    const Repl *repl = editor_of(line_editor)->repl;
    Arena *arena = arena_create_child(repl->arena);
    const LineInfo *line = el_line(line_editor);
    const char *typed = arena_copy_substring(arena, line->buffer, line->cursor - line->buffer);
    Completions search = find_completions(arena, repl, typed);
    const char *insertion = find_insertion(&search);

    unsigned char action = CC_REFRESH_BEEP;
    if (*insertion != '\0') {
        el_insertstr(line_editor, insertion);
        action = CC_REFRESH;
    } else if (search.found.count > 1) {
        list_completions(&search.found);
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

static InputStatus read_typed_line(LineInput *input, char prompt, TextBuffer *line)
{
    Editor *editor = input->source;
    if (atomic_load(&editor->repl->ending_signal) != 0) {
        return INPUT_END;
    }
    char status = execlab_transaction_status(editor->repl->connection);
    const char *mark = status == 'T' ? "*" : "!";
    snprintf(editor->prompt, sizeof editor->prompt, "execlab%c%s# ", prompt,
             status == 'I' ? "" : mark);
    if (prompt == PROMPT_COPY) {
        snprintf(editor->prompt, sizeof editor->prompt, ">> ");
    }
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
    text_buffer_append_bytes(line, typed, length - (length > 0 && typed[length - 1] == '\n'));
    remember(editor, prompt, line->data);
    if (prompt == PROMPT_READY) {
        translate_plain_word(line);
    }
    return INPUT_LINE;
}

/* To keep no history it is empty, which names no file. */
static const char *find_history_path(Arena *arena)
{
    const char *chosen = getenv("EXECLAB_HISTORY");
    if (chosen != NULL) {
        return strcmp(chosen, "/dev/null") != 0 ? chosen : "";
    }
    const char *home = getenv("HOME");
    return home != NULL ? arena_format(arena, "%s/.execlab_history", home) : "";
}

static void configure(Editor *editor)
{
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

void editor_run(Repl *repl)
{
    printf("execlab %s\n", execlab_version());
    printf("Type \\demo 1000 to see what partitions cost, \\? for help, \\q to quit.\n\n");
    Editor editor = {repl, el_init("execlab", stdin, stdout, stderr), history_init(), ""};
    const char *history_path = find_history_path(repl->arena);
    HistEvent event;
    history(editor.history, &event, H_SETSIZE, HISTORY_LENGTH);
    history(editor.history, &event, H_LOAD, history_path);
    configure(&editor);

    LineInput input = {.read_line = read_typed_line, .source = &editor, .is_interactive = true};
    script_run_input(repl->script, &input);

    history(editor.history, &event, H_SAVE, history_path);
    el_end(editor.line_editor);
    history_end(editor.history);
}
