/* study.h: a study as its study.ini describes it. docs/bench.md is the reference for that file. */
#pragma once

#include "bench/base/definition.h"

static const int MOST_CLIENTS = 200;

typedef enum Language {
    LANGUAGE_PGBENCH,
    LANGUAGE_PSQL,
} Language;

/* As pgbench's -M. */
typedef enum PgbenchProtocol {
    PROTOCOL_PREPARED,
    PROTOCOL_EXTENDED,
    PROTOCOL_SIMPLE,
} PgbenchProtocol;

typedef enum Mode {
    MODE_REPEAT, /* The run script leaves the database fit to run it again. */
    MODE_ONCE,   /* One pass on a fresh database. */
    MODE_ROUNDS, /* As many passes as the size, on a fresh database. */
} Mode;

typedef enum ServerKind {
    SERVER_EXECLAB,
    SERVER_POSTGRES,
} ServerKind;

typedef struct Variant {
    const char *name;
    const char *description;    /* May be NULL. */
    const char *thread_gain;    /* What the idea gained for its authors. May be NULL. */
    const struct Variant *base; /* May be NULL. */
    ServerKind server;
    List settings; /* Definition, as are the variables. */
    List variables;
    const char *engine_preset; /* For a variant that is named after a preset, or based on one. */
} Variant;

typedef struct Experiment {
    const char *name;
    const char *title;
    const char *origin; /* Where its section begins. */
    List keys;          /* Definition: each key that was given, with its line as the value. */

    const char *setup; /* Paths. Only `run` is required. */
    const char *run;
    const char *control; /* Its time is subtracted. */
    const char *races;   /* A scenario for the report to explore. */
    const char *background;
    Language background_language;
    double background_rate; /* Passes a second. */
    double time_limit;      /* Seconds for one pass, or 0 for the default. */
    Language language;
    PgbenchProtocol protocol;
    Mode mode;
    int clients;
    const char *operations; /* In one pass: a number, or the name of a variable. */
    bool runs_on_setup_connection;
    const char *expected_sqlstate;
    const char *finish; /* SQL that follows a timed run, before the counters are read. */
    const char *check;  /* An SQL condition that must hold at the end. */

    List shown;     /* Definition: counters that get a table and a plot beside the time. */
    bool is_ladder; /* Each variant's gain on its base is shown. */

    const char *axis;
    bool axis_is_setting;
    const char *axis_label; /* What a size counts: "partitions". */
    const char *unit;       /* Follows each size in the axis's value: "MB". */
    List sizes;             /* Definition: each name is a whole number. */
    List quick_sizes;

    List settings;
    List variables;
    List quick_variables;
    List variants; /* Definition: the name, with where it was written. */
} Experiment;

typedef struct Study {
    const char *name;
    const char *title;
    List experiments;
    List variants;
} Study;

/* Reads `folder`/study.ini. Fails the program on a mistake, naming its line and the choices. */
const Study *study_read(Arena *arena, const char *folder);

/* NULL if there is none of that name. */
const Experiment *study_find_experiment(const Study *study, const char *name);
const Variant *study_find_variant(const Study *study, const char *name);

/* "path:line" of the key, or of the section if the key has its default. */
const char *study_origin(const Experiment *experiment, const char *key);
