/* checkpointer.h: the thread that absorbs sync requests and makes checkpoints. */
#pragma once

#include "engine/storage/page.h"

/* At first it only absorbs, which recovery needs. It stops with the engine. */
void checkpointer_start(Backend *boot);

/* After recovery, which started from `redo`. From now on it also makes a checkpoint as it stops. */
void checkpointer_allow_checkpoints(const Engine *engine, LogPosition redo);

/* Asks it to absorb the queue now. */
void checkpointer_wake(const Engine *engine);

/* CHECKPOINT: returns when one that began after this call has ended. Raises if that failed. */
void storage_checkpoint(Backend *backend);
