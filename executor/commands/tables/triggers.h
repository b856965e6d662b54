/* triggers.h: the one trigger that exists, suppress_redundant_updates_trigger, under any name. */
#pragma once

#include "executor/commands/tables/alter_column.h"

/* Gives a partition one of its parent's triggers. */
void triggers_inherit(Backend *backend, const Inheritance *edge, const TriggerRow *original);

/* A detached partition loses the triggers that it inherited. */
void triggers_detach(Backend *backend, Oid partition);

/* By name. If there is none, raises 42704, or sends a notice and gives NULL if `may_skip`. */
TriggerRow *triggers_require(Backend *backend, const ClassRow *table, const char *name,
                             bool may_skip);

/* ENABLE and DISABLE TRIGGER: the one that is named, or with USER or ALL each of them. */
void triggers_switch(const Alteration *alteration);
