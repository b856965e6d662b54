/* scenario.h: a file of tables, statements and commands to race. docs/races.md gives its format. */
#pragma once

#include "bench/base/definition.h"
#include "bench/races/text_list.h"

typedef struct RaceStatement {
    const char *name;
    const char *sql;
    List parameters; /* Strings. */
    List earlier;    /* The parameters of the execution that warms the plan, if they are others. */
    bool is_quick;
} RaceStatement;

/* What a table is to a statement. A table can be several of these. */
typedef enum Relevance {
    RELEVANCE_WRITTEN = 1 << 0, /* The statement changes its rows. */
    RELEVANCE_LEAF = 1 << 1,    /* A partition whose rows the statement reads or changes. */
    RELEVANCE_PRUNED = 1 << 2,  /* One that it does not need. */
    RELEVANCE_DEFAULT = 1 << 3,
    RELEVANCE_PARENT = 1 << 4, /* The root, or a level between it and a leaf. */
    RELEVANCE_PLAIN = 1 << 5,  /* Not partitioned. */
    RELEVANCE_VIEW = 1 << 6,
} Relevance;

typedef struct RaceCommand {
    const char *name; /* "NAME", or "NAME:TABLE" if it was made from a pattern. */
    const char *sql;
    const char *given;  /* SQL that adds to the set-up for this command alone, or NULL. */
    unsigned relevance; /* Of the tables that this pattern is for, or 0 for a finished command. */
    bool is_derived;
    bool is_quick;
    bool is_tried_once;  /* At the first point only. */
    bool is_opening;     /* It can be the first of two. */
    bool refuses_blocks; /* It cannot run in a transaction block, as VACUUM cannot. */
    uint64_t omitted;    /* A bit for each of its statements that shrinking has taken out. */
    List clean_failures; /* Definition: a SQLSTATE that it may cause, and part of the message. */
} RaceCommand;

typedef struct Scenario {
    const char *name; /* As --scenario takes it. */
    const char *user; /* Who runs the statements; NULL for a superuser. */
    List roles;       /* The names of all that must exist, the user among them. */
    const char *setup;
    const char *warm_up;
    List statements;      /* RaceStatement */
    List commands;        /* RaceCommand */
    List patterns;        /* RaceCommand: the built-in ones, to derive commands from. */
    bool derives;         /* Otherwise the patterns serve only to make a plan stale. */
    bool has_quick_marks; /* On statements. Otherwise they are all quick. */
} Scenario;

/* Reads the built-in scenario of that name, or else that file. Both fail the program on a fault. */
const Scenario *scenario_read(Arena *arena, const char *name);
List scenario_read_built_in(Arena *arena);

/* Replaces each {NAME} that `facts` (Definition) has. NULL if one of them has no value. */
const char *scenario_fill_in(Arena *arena, const char *pattern, const List *facts);

/* Fails the program unless the text is a SQLSTATE. */
const char *scenario_parse_sqlstate(const char *text, const char *origin);
