/* triggers.h: the one trigger that exists, suppress_redundant_updates_trigger, under any name. */
#pragma once

#include "executor/commands/common/inheritance.h"

/* Gives a partition one of its parent's triggers. */
void triggers_inherit(Backend *backend, const Inheritance *edge, const TriggerRow *original);

/* A detached partition loses the triggers that it inherited. */
void triggers_detach(Backend *backend, Oid partition);

/* By name. If there is none, raises 42704, or sends a notice and gives NULL if `may_skip`. */
TriggerRow *triggers_require(Backend *backend, const ClassRow *table, const char *name,
                             bool may_skip);

/* Enables or disables it, and if `recurses` its copies on the partitions. */
void triggers_set_state(Backend *backend, const ClassRow *table, TriggerRow *trigger,
                        TriggerState state, bool recurses);

/* For ENABLE and DISABLE TRIGGER ALL: in PostgreSQL, triggers at both ends enforce a foreign key.
 */
void triggers_switch_foreign_keys(Backend *backend, Oid table, bool disables, bool recurses);
