/* function_registry.c: registers this folder's functions. */
#include "executor/functions/function_registry.h"

#include "executor/functions/function_groups.h"

void functions_start(Backend *boot)
{
    advisory_functions_register(boot->engine);
    check_function_register(boot->engine);
    connection_functions_register(boot->engine);
    definition_functions_register(boot->engine);
    index_definitions_register(boot->engine);
    object_functions_register(boot->engine);
    partition_constraint_register(boot->engine);
    privilege_functions_register(boot->engine);
    sequence_functions_register(boot->engine);
    size_functions_register(boot->engine);
    system_views_register(boot->engine);
    view_definitions_register(boot->engine);
}
