/* peers.h: the two databases under comparison, and their answers in one form. */
#pragma once

#include "engine/base/list.h"
#include "frontend/execlab.h"

#include <libpq-fe.h>

/* A role without rights, which scripts may use. */
#define GUEST_ROLE "differential_guest"

typedef struct Answer {
    const char *sqlstate; /* NULL on success. */
    const char *message;
    const char *heading; /* The columns' names and types, and the command tag. */
    List rows;           /* Strings such as "1|NULL". */
} Answer;

/* Connects to `database` on the server that libpq's environment names, or exits. */
PGconn *postgres_connect(const char *database);

/* Runs a statement that is not under test, or exits. */
void postgres_require(PGconn *connection, const char *sql);

Answer postgres_answer(Arena *arena, PGconn *connection, const char *sql);
Answer execlab_answer(Arena *arena, ExeclabConnection *connection, const char *sql);
