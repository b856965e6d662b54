/* storage_fixture.h: an engine with the layers up to transaction/, for their unit tests. */
#pragma once

#include "tests/support/testing.h"

/*
 * Starts an engine made by engine_create, whose settings the test may have changed, and returns its
 * connection number 0. `directory` is as for storage_start.
 */
Backend *fixture_start(Engine *engine, const char *directory);

/* Ends that connection and the engine. End the others first. */
void fixture_stop(Backend *backend);

/* Another connection, and its end, which aborts any open transaction. */
Backend *fixture_connect(Engine *engine, int number);
void fixture_disconnect(Backend *backend);

/* All the steps of an ending. Each also resets backend->arena. Begin with transaction_begin. */
void fixture_commit(Backend *backend);
void fixture_abort(Backend *backend);

/* A cmocka fixture whose state is connection 0 of a temporary engine, in no transaction. */
int set_up_storage(void **state);
int tear_down_storage(void **state);

#define STORAGE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up_storage, tear_down_storage)
