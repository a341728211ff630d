/* SPDX-License-Identifier: MIT */

/* Text that is read-only, of any length, and perhaps highlighted. */

#pragma once

#include "desktop/widgets.h"

/* Of a source or a result. What waits for approval is shown whole. */
#define SB_MAX_SHOWN_CHARS 200000

G_DECLARE_FINAL_TYPE (SbCodeView, sb_code_view, SB, CODE_VIEW, AdwBin)

/* @language is GtkSourceView's, such as "js", or NULL. */
void sb_code_view_set_text (SbCodeView *self, const char *text, const char *language);
void sb_code_view_append (SbCodeView *self, const char *text);
