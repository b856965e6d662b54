/* declared_parameters.h: what the caller says of a statement's parameters. */
#pragma once

#include "engine/types/type.h"

/* What SQL calls a parameter that stands for a variable: `name`, or `qualifier.name`. */
typedef struct ParameterName {
    const char *qualifier; /* May be NULL. */
    const char *name;
    bool needs_qualifier;
} ParameterName;

/* The types that a client declared. TYPE_INVALID, or a number past the end, is left to infer. */
typedef struct DeclaredParameters {
    const TypeId *types;
    int count;
    bool allows_more; /* False for plain SQL, where $1 is an error. */

    /* If set, these replace $1 and so on. A later one hides an earlier one. A record is void. */
    const ParameterName *names;
} DeclaredParameters;
