/* SPDX-License-Identifier: MIT */

/* Starting the daemon at login, for as long as a plugin holds it. */

#pragma once

#include "daemon/loader/plugin.h"

/* Writes or removes a systemd user unit, or where there is no systemd, an XDG
 * autostart entry. Does nothing for a SUNABA_HOME, which a login would not have. */
void sb_autostart_update (SbPluginEnv *env);

/* Whether the last update, by this daemon or an earlier one, found a plugin that holds it. */
gboolean sb_autostart_is_on (void);
