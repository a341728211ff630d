/* SPDX-License-Identifier: MIT */

#pragma once

#include <adwaita.h>

G_DECLARE_FINAL_TYPE (SbWindow, sb_window, SB, WINDOW, AdwApplicationWindow)

/* Returns: (transfer none): the app's one window, opened and raised. */
SbWindow *sb_window_present (void);

/* Shows @page over the one that is shown, until the user goes back. */
void sb_window_push (SbWindow *self, const char *title, GtkWidget *page);
