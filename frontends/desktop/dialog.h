/* SPDX-License-Identifier: MIT */

/* A dialog of groups, with Cancel and one other button. */

#pragma once

#include "desktop/widgets.h"

G_DECLARE_FINAL_TYPE (SbDialog, sb_dialog, SB, DIALOG, AdwWindow)

typedef void (*SbSubmitFunc) (SbDialog *dialog);

/* Presents it. It cannot be submitted until sb_dialog_set_ready(). */
SbDialog *sb_dialog_new (const char *title, const char *verb, SbSubmitFunc submit);
void sb_dialog_set_ready (SbDialog *self);
void sb_dialog_set_verb (SbDialog *self, const char *verb);
void sb_dialog_add (SbDialog *self, gpointer group);
void sb_dialog_remove (SbDialog *self, gpointer group);

/* The dialog frees @state with @destroy. */
void sb_dialog_set_state (SbDialog *self, gpointer state, GDestroyNotify destroy);
gpointer sb_dialog_get_state (gpointer dialog);

/* Shows the error above what the user has typed, so that they can try again. */
void sb_dialog_fail (gpointer dialog, const GError *error);

/* As sb_call(), with errors shown so. */
void sb_dialog_call (SbDialog *self, const char *method, char *params, SbResultFunc on_result);

/* An SbResultFunc. */
void sb_dialog_close (gpointer dialog, SbJson result);

/* Presents any window as a dialog that is @width wide, or as wide as a narrower main window. */
void sb_present_within_window (gpointer dialog, int width);
