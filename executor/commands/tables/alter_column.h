/* alter_column.h: the forms of ALTER TABLE that add, change or drop a column. */
#pragma once

#include "executor/commands/common/toolkit.h"

/* One subcommand of an ALTER TABLE, on a locked relation. */
typedef struct Alteration {
    Backend *backend;
    ClassRow *table;
    const PgQuery__AlterTableCmd *command;
    bool recurses; /* False under ONLY. */
    bool cascades;
} Alteration;

void alter_column_add(const Alteration *alteration);
void alter_column_drop(const Alteration *alteration);
void alter_column_set_default(const Alteration *alteration);
void alter_column_set_not_null(const Alteration *alteration);
void alter_column_drop_not_null(const Alteration *alteration);
void alter_column_add_identity(const Alteration *alteration);
void alter_column_set_identity(const Alteration *alteration);
void alter_column_drop_identity(const Alteration *alteration);
