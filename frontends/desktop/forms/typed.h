/* SPDX-License-Identifier: MIT */

/* Numbers, times and dates as people type them, in full-width characters too. */

#pragma once

#include <glib.h>

/* Each gives JSON, or NULL if @text is no such thing. */
char *sb_read_number (const char *text);
char *sb_read_date (const char *text);

/* A date and a time, which is local unless it has an offset. */
char *sb_read_moment (const char *text);

/* "7:30", "7.30", "19" or "7:30 pm". */
gboolean sb_read_clock (const char *text, guint *hour, guint *minute);
