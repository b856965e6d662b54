/* sql_text.c: parses, plans and runs each line of the input as a statement, then rolls back. */
#include "frontend/execlab.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
    MAX_PARAMETERS = 8,
    MAX_ROWS = 100,
};

/* The role is no superuser, so that it cannot pause its own connection at an injection point. */
static const char *const schema =
    "CREATE ROLE fuzzer LOGIN; GRANT ALL ON SCHEMA public TO fuzzer; SET ROLE fuzzer;"
    "CREATE TABLE t (a int PRIMARY KEY, b text DEFAULT 'x', c numeric(6, 2) CHECK (c > 0));"
    "CREATE TABLE p (a int REFERENCES t, d date, i bigint GENERATED ALWAYS AS IDENTITY,"
    "  UNIQUE (a, d)) PARTITION BY RANGE (a);"
    "CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (2);"
    "CREATE TABLE p2 PARTITION OF p DEFAULT;"
    "INSERT INTO t VALUES (1, 'one', 1.5), (2, NULL, NULL), (3, 'three', 3);"
    "INSERT INTO p VALUES (1, '2026-01-01'), (2, NULL), (NULL, '2026-02-01')";

static ExeclabEngine *engine;
static ExeclabConnection *connection;

static void close_engine(void)
{
    execlab_disconnect(connection);
    execlab_close(engine);
}

static void open_engine(void)
{
    ExeclabReport *error = NULL;
    engine = execlab_open(NULL, (const char *[]){"shared_buffers=8MB", NULL}, &error);
    ExeclabConnection *owner = engine == NULL ? NULL : execlab_connect(engine, NULL, NULL, &error);
    if (owner == NULL || !execlab_query(owner, schema, NULL, NULL)) {
        fprintf(stderr, "%s\n", (owner == NULL ? error : execlab_error(owner))->message);
        abort();
    }
    execlab_disconnect(owner);
    connection =
        execlab_connect(engine, "fuzzer", (const char *[]){"statement_timeout=500", NULL}, &error);
    atexit(close_engine);
}

static void run_statement(const char *sql)
{
    ExeclabStatement *statement = execlab_prepare(connection, "", sql, NULL, 0);
    if (statement == NULL || execlab_parameter_count(statement) > MAX_PARAMETERS) {
        return;
    }
    ExeclabValue parameters[MAX_PARAMETERS];
    for (int i = 0; i < MAX_PARAMETERS; i++) {
        parameters[i] = (ExeclabValue){.data = "1", .length = 1};
    }
    ExeclabPortal *portal =
        execlab_bind(connection, "", statement, parameters, execlab_parameter_count(statement));

    for (int row = 0; portal != NULL && row < MAX_ROWS; row++) {
        if (execlab_step(portal) != EXECLAB_ROW) {
            return;
        }
        const ExeclabColumn *columns = NULL;
        int column_count = execlab_describe_portal(portal, &columns);
        for (int i = 0; i < column_count; i++) {
            execlab_value(portal, i, EXECLAB_TEXT);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (engine == NULL) {
        open_engine();
    }
    char *text = strndup((const char *)data, size);
    char *rest = text;
    for (char *line = strsep(&rest, "\n"); line != NULL; line = strsep(&rest, "\n")) {
        /* A commit would let one input change the next. */
        if (strcasestr(line, "commit") == NULL &&
            strncasecmp(line + strspn(line, " "), "end", 3) != 0) {
            run_statement(line);
        }
    }
    free(text);
    execlab_abort(connection);
    execlab_query(connection, "ROLLBACK; DEALLOCATE ALL", NULL, NULL);
    return 0;
}
