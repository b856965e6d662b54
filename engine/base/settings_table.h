/* settings_table.h: the declaration of every setting. In PostgreSQL: guc_tables.c. */
#pragma once

#include "engine/base/backend.h"

typedef enum SettingKind {
    SETTING_CHOICE,
    SETTING_BOOLEAN,
    SETTING_INTEGER,
    SETTING_MILLISECONDS,
    SETTING_PAGES,
    SETTING_STRING,
    SETTING_PRESET,
    SETTING_FIXED, /* Has one value here. Its choices are that value's spellings. */
} SettingKind;

enum {
    PRESET_COUNT = 5
};

typedef struct SettingChoice {
    const char *name;
    const char *description;
    unsigned presets; /* A bit for each preset that takes this value. */
    bool is_unsafe;
} SettingChoice;

typedef struct Setting {
    const char *name;
    SettingKind kind;
    size_t offset;                           /* Of its field in SettingValues. */
    const char *default_value;               /* Read it with setting_default. */
    const char *preset_values[PRESET_COUNT]; /* Of a strategy that is a number. */
    const SettingChoice *choices;            /* By enum value. */
    int choice_count;
    int minimum;
    int maximum;
    const char *study;       /* Set for a strategy, which only a superuser may change. */
    const char *description; /* Of a strategy that is a number. */
    bool needs_superuser;    /* As every strategy does. */
    bool is_server;          /* Fixed at start. */
    bool shapes_plans;
    bool is_ignored; /* It tunes what is not here, so any value is accepted and dropped. */
} Setting;

/* Counted from 0; NULL past the last. */
const Setting *setting_at(int position);

/* In any letter case; NULL if there is none. */
const Setting *setting_find(const char *name);

/* The value that a preset, given by its place among the choices, gives to a strategy. */
const char *setting_value_in_preset(const Setting *strategy, int preset);

/* The built-in value. A strategy has that of the preset `best`. */
const char *setting_default(const Setting *setting);
