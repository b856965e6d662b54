/* public_report.h: the engine's errors and notices in the form that execlab.h gives them. */
#pragma once

#include "engine/base/error.h"
#include "frontend/execlab.h"

/* Borrows the texts. The position is counted in the characters of `sql`, or dropped if NULL. */
ExeclabReport report_convert(Severity severity, const ErrorReport *report, const char *sql);

/* A copy without a position, for execlab_free_report. */
ExeclabReport *report_copy(Severity severity, const ErrorReport *report);
