/* copy_diagnosis.h: says where COPY's input is wrong, and what the likely cause is. */
#pragma once

#include "executor/commands/copy/copy_job.h"

enum {
    NO_FIELD = -1,
    MAX_TITLE_ROWS = 5, /* How far down the data a title is suspected. */
};

/* How the fields of a record compare with the names of the columns, in any letter case. */
typedef enum Naming {
    NAMES_NOT_ALL,
    NAMES_IN_ORDER,
    NAMES_REORDERED,
} Naming;

Naming copy_diagnosis_naming(const CopyJob *job, const CopyRecord *record);

/* Raises backend->error again, with the line and column, and a hint at the cause. */
_Noreturn void copy_diagnosis_raise(const CopyJob *job, const CopyRecord *record, int field);
