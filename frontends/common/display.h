/* SPDX-License-Identifier: MIT */

#pragma once

#include <glib.h>

/* Adds what accounts.open-browser needs of this process's screen to an open object. The daemon may
 * have been started without one. */
gboolean sb_json_add_display (GString *out, GError **error);
