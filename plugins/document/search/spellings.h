/* SPDX-License-Identifier: MIT */

/* Second spellings of the lines in which a hyphen or a view's mark parts a word or a phrase. */

#pragma once

#include <glib.h>

/* @has_marks is whether a view made @text, so that ~~ and [1] are not the author's. */
char *sb_spellings_make (const char *text, gboolean has_marks);

/* A part of such spellings, with its marks as they were. */
char *sb_spellings_reveal (const char *text);
