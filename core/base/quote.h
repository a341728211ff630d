/* SPDX-License-Identifier: MIT */

/* One word of the command in a systemd unit, or in a desktop entry. */

#pragma once

#include <glib.h>

char *sb_unit_quote (const char *word);
char *sb_desktop_entry_quote (const char *word);
