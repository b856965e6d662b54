/* compare.c: runs a script on both databases, and decides which answers count as the same. */
#include "tests/differential/compare.h"

#include "engine/base/error.h"
#include "engine/base/text_buffer.h"
#include "tests/differential/lock_modes.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STATEMENT_SECONDS = 30,
    SHOWN_ROWS = 40,
    EXIT_CANNOT_RUN = 2
};

typedef struct Run {
    Arena *arena;
    PGconn *postgres;
    ExeclabConnection *execlab;
} Run;

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void sort_rows(List *rows)
{
    if (rows->count > 1) {
        qsort(rows->items, rows->count, sizeof rows->items[0], compare_strings);
    }
}

static bool is_data_error(const char *sqlstate)
{
    return starts_with(sqlstate, "21") || starts_with(sqlstate, "22") ||
           starts_with(sqlstate, "23") || starts_with(sqlstate, "44");
}

/* A statement may both lack a right and name no arbiter, which the two notice in different orders.
 */
static bool is_planning_error(const char *sqlstate)
{
    return strcmp(sqlstate, "42501") == 0 || strcmp(sqlstate, "42P10") == 0;
}

static bool errors_agree(const char *sql, const Answer *ours, const Answer *theirs)
{
    return strcmp(ours->sqlstate, theirs->sqlstate) == 0 ||
           (strstr(sql, ANY_FAULT_MARK) != NULL && is_planning_error(ours->sqlstate) &&
            is_planning_error(theirs->sqlstate)) ||
           (strstr(sql, ANY_FAULT_MARK) != NULL && is_data_error(ours->sqlstate) &&
            is_data_error(theirs->sqlstate));
}

/* Leaves only the names of the tables that the plan scans. */
static void keep_scanned_tables(Arena *arena, Answer *plan)
{
    List tables = {0};
    list_for_each (const char, row, &plan->rows) {
        const char *name = strstr(row, " on ");
        bool is_table = strstr(row, "Bitmap Index") == NULL && strstr(row, "Values Scan") == NULL;
        if (name != NULL && strstr(row, "Scan") != NULL && is_table) {
            name += strlen(" on ");
            list_append(arena, &tables, arena_copy_substring(arena, name, strcspn(name, " ")));
        }
    }
    plan->rows = tables;
    sort_rows(&plan->rows);
}

static bool is_subset(const List *part, const List *sorted_whole)
{
    list_for_each (const char, row, part) {
        if (sorted_whole->count == 0 || bsearch(&row, sorted_whole->items, sorted_whole->count,
                                                sizeof row, compare_strings) == NULL) {
            return false;
        }
    }
    return true;
}

static bool answers_agree(Arena *arena, const char *sql, Answer *ours, Answer *theirs)
{
    if (ours->sqlstate != NULL && strcmp(ours->message, "value overflows numeric format") == 0) {
        return starts_with(sql, "SELECT"); /* PostgreSQL's numeric has more than 38 digits. */
    }
    if (ours->sqlstate != NULL || theirs->sqlstate != NULL) {
        return ours->sqlstate != NULL && theirs->sqlstate != NULL &&
               errors_agree(sql, ours, theirs);
    }
    if (starts_with(sql, "EXPLAIN")) {
        keep_scanned_tables(arena, ours);
        keep_scanned_tables(arena, theirs);
        return is_subset(&ours->rows, &theirs->rows);
    }
    if (strcmp(ours->heading, theirs->heading) != 0 || ours->rows.count != theirs->rows.count) {
        return false;
    }
    if (strstr(sql, ORDERED_MARK) == NULL) {
        sort_rows(&ours->rows);
        sort_rows(&theirs->rows);
    }
    for (int i = 0; i < ours->rows.count; i++) {
        if (strcmp(ours->rows.items[i], theirs->rows.items[i]) != 0) {
            return false;
        }
    }
    return true;
}

static void describe(TextBuffer *report, const char *side, const Answer *answer)
{
    if (answer->sqlstate != NULL) {
        text_buffer_format(report, "-- %s: ERROR %s %s\n", side, answer->sqlstate, answer->message);
        return;
    }
    text_buffer_format(report, "-- %s: %s\n", side, answer->heading);
    for (int i = 0; i < answer->rows.count && i < SHOWN_ROWS; i++) {
        text_buffer_format(report, "--     %s\n", (const char *)answer->rows.items[i]);
    }
}

static Answer ask_for_locks(const Run *run, Peer peer, const char *sql)
{
    return lock_modes_answer(run->arena, peer, sql, lock_modes_cover_indexes(run->execlab));
}

/* If the plan is empty even without pruning, as for "v = 1 AND v = 2", ours may be anything. */
static Answer ask_for_plan(const Run *run, const char *sql, const Answer *ours)
{
    const char *mode = execlab_setting(run->execlab, "plan_cache_mode");
    postgres_require(run->postgres, strcmp(mode, "force_custom_plan") == 0
                                        ? "SET plan_cache_mode = force_custom_plan"
                                        : "SET plan_cache_mode = force_generic_plan");
    Answer plan = postgres_answer(run->arena, run->postgres, sql);
    if (plan.sqlstate != NULL) {
        return plan;
    }
    keep_scanned_tables(run->arena, &plan);
    if (plan.rows.count == 0) {
        return *ours;
    }
    postgres_require(run->postgres, "SET enable_partition_pruning = on; DISCARD PLANS");
    plan = postgres_answer(run->arena, run->postgres, sql);
    postgres_require(run->postgres, "SET enable_partition_pruning = off; DISCARD PLANS");
    return plan;
}

/*
 * PostgreSQL answers without pruning. With it, 18 loses rows under some range keys of two columns,
 * and can give wrong RETURNING values for a row that has moved. It prunes only for EXPLAIN.
 */
static Answer ask_postgres(const Run *run, const char *sql, const Answer *ours)
{
    if (starts_with(sql, "EXPLAIN") && ours->sqlstate == NULL) {
        return ask_for_plan(run, sql, ours);
    }
    Answer answer = strstr(sql, LOCKS_MARK) != NULL
                        ? ask_for_locks(run, (Peer){.postgres = run->postgres}, sql)
                        : postgres_answer(run->arena, run->postgres, sql);

    /*
     * When a default's siblings change, PostgreSQL keeps stale constraints for the default's own
     * partitions. A grant makes it read them again.
     */
    if (answer.sqlstate == NULL &&
        (strstr(sql, " PARTITION ") != NULL || starts_with(sql, "DROP TABLE"))) {
        postgres_require(run->postgres, "GRANT TRIGGER ON ALL TABLES IN SCHEMA public TO PUBLIC");
    }
    return answer;
}

/* While execlab runs, verdict->line says where, in case it crashes. */
static void run_statements(const Comparison *comparison, const Run *run, const List *script,
                           Verdict *verdict)
{
    int first_difference = NO_DIFFERENCE;
    for (int i = 0; i < script->count; i++) {
        const char *sql = script->items[i];
        if (*sql == '\0' || starts_with(sql, "--")) {
            continue;
        }
        verdict->line = i;
        verdict->statements++;
        alarm(STATEMENT_SECONDS);
        Answer ours = strstr(sql, LOCKS_MARK) != NULL
                          ? ask_for_locks(run, (Peer){.execlab = run->execlab}, sql)
                          : execlab_answer(run->arena, run->execlab, sql);
        Answer theirs = ask_postgres(run, sql, &ours);
        bool is_excused =
            PQserverVersion(run->postgres) < 180000 && strstr(sql, SINCE_18_MARK) != NULL;
        bool agree = is_excused || answers_agree(run->arena, sql, &ours, &theirs);
        verdict->failures += agree && theirs.sqlstate != NULL;

        TextBuffer report = text_buffer(run->arena);
        describe(&report, "execlab", &ours);
        if (!agree) {
            describe(&report, "PostgreSQL", &theirs);
        }
        if (comparison->is_verbose || (comparison->keeps_going && !agree)) {
            printf("%s\n%s", sql, report.data);
        }
        if (!agree && first_difference == NO_DIFFERENCE) {
            first_difference = i;
            snprintf(verdict->report, sizeof verdict->report, "%s", report.data);
        }
        if (!agree && !comparison->keeps_going) {
            break;
        }
        arena_reset(run->arena);
    }
    verdict->line = first_difference;
}

static ExeclabEngine *open_engine(Arena *arena, const List *script, const char *directory)
{
    List settings = {0};
    list_append(arena, &settings, "fsync=off");
    list_for_each (const char, line, script) {
        if (starts_with(line, SERVER_SETTING_MARK)) {
            list_append(arena, &settings, line + strlen(SERVER_SETTING_MARK));
        }
    }
    list_append(arena, &settings, NULL);
    ExeclabReport *error;
    ExeclabEngine *engine = execlab_open(directory, (const char *const *)settings.items, &error);
    if (engine == NULL) {
        fprintf(stderr, "execlab: %s\n", error->message);
        exit(EXIT_CANNOT_RUN);
    }
    return engine;
}

static void run_in_child(const Comparison *comparison, const List *script, const char *directory,
                         Verdict *verdict)
{
    Run run = {.arena = arena_create(NULL), .postgres = postgres_connect(comparison->database)};
    postgres_require(run.postgres, "DROP SCHEMA public CASCADE; CREATE SCHEMA public; "
                                   "GRANT USAGE ON SCHEMA public TO PUBLIC");
    ExeclabEngine *engine = open_engine(run.arena, script, directory);
    ExeclabReport *error;
    run.execlab = execlab_connect(engine, NULL, NULL, &error);
    execlab_query(run.execlab, "CREATE ROLE " GUEST_ROLE, NULL, NULL);

    run_statements(comparison, &run, script, verdict);

    PQfinish(run.postgres);
    execlab_disconnect(run.execlab);
    execlab_close(engine);
    arena_destroy(run.arena);
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int kind UNUSED,
                        struct FTW *place UNUSED)
{
    return remove(path);
}

Verdict compare_script(const Comparison *comparison, const List *script)
{
    char directory[] = P_tmpdir "/execlab-differential-XXXXXX";
    Verdict *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    fflush(stdout);
    pid_t child = shared != MAP_FAILED && mkdtemp(directory) != NULL ? fork() : -1;
    if (child == 0) {
        run_in_child(comparison, script, directory, shared);
        exit(EXIT_SUCCESS);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        error_panic("could not run a child process: %s", strerror(errno));
    }
    nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    Verdict verdict = *shared;
    munmap(shared, sizeof *shared);

    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_CANNOT_RUN) {
        exit(EXIT_CANNOT_RUN);
    }
    if (status != 0) {
        verdict.line = verdict.line == NO_DIFFERENCE ? script->count - 1 : verdict.line;
        snprintf(verdict.report, sizeof verdict.report, "-- execlab ended: %s\n",
                 WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "see its message above");
    }
    return verdict;
}
