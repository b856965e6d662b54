/* completion.c: completes commands, files, settings and their values, names and keywords. */
#include "frontend/repl/completion.h"

#include "engine/base/settings_table.h"
#include "engine/types/scan.h"

#include <glob.h>
#include <string.h>

static const char KEYWORDS[] =
    "ALTER ANALYZE ATTACH BEGIN CASCADE CHECKPOINT COLUMN COMMIT CONFLICT CONSTRAINT COPY CREATE "
    "DEALLOCATE DEFAULT DELETE DETACH DISTINCT DROP EXECUTE EXPLAIN FOREIGN FROM GRANT GROUP "
    "HAVING INDEX INSERT INTO JOIN LIMIT LOCK MODULUS ORDER PARTITION PREPARE PRIMARY RANGE "
    "REFERENCES REMAINDER RESET RETURNING REVOKE ROLLBACK SELECT SET SHOW TABLE TRUNCATE UNIQUE "
    "UPDATE VACUUM VALUES WHERE WITH WORK";

static const char VIEWS[] = "execlab_strategies execlab_work pg_locks pg_settings";

typedef struct Search {
    Arena *arena;
    const char *prefix;
    List found;
} Search;

static void offer(Search *search, const char *word)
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
static void offer_each(Search *search, const char *text)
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

static void offer_commands(Search *search, const Script *script)
{
    List commands = script_commands(script, search->arena);
    list_for_each (const ScriptCommand, command, &commands) {
        if (command->description != NULL) {
            offer(search, arena_format(search->arena, "\\%s", command->name));
        }
    }
}

static void offer_files(Search *search)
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
static void offer_names(Search *search, ExeclabEngine *engine)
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
static bool offer_settings(Search *search, const List *words)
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

static const char *find_insertion(const Search *search)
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

Completion completion_find(Arena *arena, ExeclabEngine *engine, const Script *script,
                           const char *typed)
{
    const char *semicolon = strrchr(typed, ';');
    List words = split_words(arena, semicolon != NULL ? semicolon + 1 : typed);
    Search search = {.arena = arena, .prefix = words.items[words.count - 1]};
    const char *before = words.count > 1 ? words.items[words.count - 2] : "";
    if (search.prefix[0] == '\\') {
        offer_commands(&search, script);
    } else if (is_one_of(arena, before, " \\i \\ir ")) {
        offer_files(&search);
    } else if (!offer_settings(&search, &words) && search.prefix[0] != '\0') {
        if (!is_one_of(arena, before, " from into update table join truncate \\d \\d+ \\dt ")) {
            offer_each(&search, KEYWORDS);
        }
        if (words.count > 1) {
            offer_each(&search, VIEWS);
            offer_names(&search, engine);
        }
    }
    return (Completion){.candidates = search.found, .insertion = find_insertion(&search)};
}
