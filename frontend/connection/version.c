/* version.c: the release of the library. */
#include "frontend/execlab.h"

const char *execlab_version(void)
{
    return EXECLAB_VERSION;
}
