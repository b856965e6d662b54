/* directory.h: claiming a folder as the data directory. In PostgreSQL: miscinit.c and initdb. */
#pragma once

#include "engine/base/backend.h"

/* Creates one under TMPDIR, which is removed with the engine. */
void directory_open_temporary(Backend *boot);

/*
 * Locks `path`, and lays out an empty database if it is missing or empty. Otherwise only reads.
 * Returns whether the directory has an older format.
 */
bool directory_open(Backend *boot, const char *path);

/* Marks it as having the current format, so that older programs refuse what is written next. */
void directory_raise_format(Backend *boot);
