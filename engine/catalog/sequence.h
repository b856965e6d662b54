/*
 * sequence.h: the values of sequences. In PostgreSQL: sequence.c. A sequence is a pg_class row, a
 * pg_sequence row, and a file of one page whose changes no rollback undoes.
 */
#pragma once

#include "engine/catalog/system_tables.h"

typedef struct SequenceState {
    int64_t last_value;
    bool is_called; /* If not, the next value is last_value itself. */
} SequenceState;

/* Fills a new, empty file. To change a sequence so that it can roll back, give it a new file. */
void sequence_initialize(Backend *backend, FileNumber file, SequenceState state);
SequenceState sequence_read(Backend *backend, FileNumber file);

/*
 * nextval, currval, lastval and setval, with their locks, privilege checks and errors. An identity
 * column takes its next value without a check. The sequence stays pinned until `scratch` is reset.
 */
int64_t sequence_next(Backend *backend, Arena *scratch, Oid oid, bool is_for_identity);
int64_t sequence_current(Backend *backend, Arena *scratch, Oid oid);
int64_t sequence_last(Backend *backend, Arena *scratch);
void sequence_set(Backend *backend, Arena *scratch, Oid oid, SequenceState state);

/* The same for SELECT from a sequence. */
SequenceState sequence_select(Backend *backend, Arena *scratch, Oid oid);

/* DISCARD SEQUENCES: forgets currval, lastval and the values reserved under CACHE. */
void sequence_discard_values(Backend *backend);

/* For cache_receiver.c. */
void sequence_forget_options(Backend *backend, Oid sequence);
void sequence_forget_all_options(Backend *backend);
