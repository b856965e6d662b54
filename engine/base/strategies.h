/*
 * strategies.h: the enums and readers of the strategies in strategies.def. Only the files that
 * choose between values include it, so that a new value recompiles little else.
 */
#pragma once

#include "engine/base/setting_values.h"

/* A strategy's place in SettingValues.strategies: STRATEGY_plan_locking, for one. */
enum {
#define STRATEGY(name, ...) STRATEGY_##name,
#define NUMBER_STRATEGY STRATEGY
#include "engine/base/strategies.def"
#undef STRATEGY
#undef NUMBER_STRATEGY
    STRATEGY_COUNT
};

static_assert((int)STRATEGY_COUNT <= (int)MAX_STRATEGIES, "raise MAX_STRATEGIES");

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists.
#define READER(name, Type)                                                                         \
    static inline Type strategy_##name(const SettingValues *settings)                              \
    {                                                                                              \
        return (Type)settings->strategies[STRATEGY_##name];                                        \
    }
#define VALUE(identifier, name, presets, description) identifier,
#define UNSAFE_VALUE VALUE
#define STRATEGY(name, Type, study, scope, values)                                                 \
    typedef enum Type {                                                                            \
        values                                                                                     \
    } Type;                                                                                        \
    READER(name, Type)
#define NUMBER_STRATEGY(name, study, maximum, by_preset, description) READER(name, int)
#include "engine/base/strategies.def"
#undef READER
#undef VALUE
#undef UNSAFE_VALUE
#undef STRATEGY
#undef NUMBER_STRATEGY
// NOLINTEND(bugprone-macro-parentheses)
