#include "executor/run/run.h"
