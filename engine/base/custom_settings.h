/* custom_settings.h: an application's own settings, such as shop.tenant. For settings.c. */
#pragma once

#include "engine/base/settings.h"

/* Whether it is two or more identifiers with dots between, of which the first is not execlab. */
bool custom_setting_name_is_valid(const char *name);

/* NULL if it was never set. The text lasts until the next change. */
const char *custom_setting_value(const Backend *backend, const char *name);

/* Makes the setting if it is new. A NULL value resets it. */
void custom_setting_change(Backend *backend, const char *name, const char *value,
                           SettingScope scope);

void custom_settings_reset_all(Backend *backend);
void custom_settings_end_transaction(Backend *backend, bool is_commit);
