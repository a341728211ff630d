/* SPDX-License-Identifier: MIT */

/* The system's program that a plugin's manifest asks for. */

#pragma once

#include "daemon/loader/plugin.h"
#include "sandbox/launcher.h"

/* Finds it through the user's setting or on PATH, and lets the sandbox see it.
 * Succeeds also for a plugin that asks for none. @program is a member of its manifest. */
gboolean sb_program_mount (const SbPlugin *plugin, SbJson program, SbLauncher *launcher,
                           GError **error);
