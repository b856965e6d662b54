#include "planner/cache/plan_cache.h"
