/* SPDX-License-Identifier: MIT */

/* A dialog that stores a key or a login. While the daemon waits for the user or a server, it shows
 * that in place of its form, and can be stopped. Closing it stops that too. */

#pragma once

#include "desktop/entry-row.h"

/* @submit runs once it is known that secrets can be stored, so that nobody signs in for nothing. */
SbDialog *sb_sign_in_dialog_new (const char *title, const char *verb, SbSubmitFunc submit);

/* Adds a group to the form. The first gets the focus. */
void sb_sign_in_add (SbDialog *dialog, GtkWidget *group);

/* Calls a method that may send the user to their browser, with the event "open". Takes @params.
 * Without @on_error, a failure is shown above the form. */
void sb_sign_in_call (SbDialog *dialog, const char *method, char *params, SbHandlers handlers);

/* Shows what the user is to do while that call is open. */
void sb_sign_in_instruct (SbDialog *dialog, const char *text);

/* Shows @step in place of the form, with its own button, until a call fails or another is made. */
void sb_sign_in_show_step (SbDialog *dialog, GtkWidget *step, const char *verb,
                           SbSubmitFunc submit);
void sb_sign_in_show_form (SbDialog *dialog);

/* An SbResultFunc that closes the dialog, and tells of any trouble that @result has. */
void sb_sign_in_finish (gpointer dialog, SbJson result);

/* If @error is the lack of a keyring, offers a file for the key, and then submits any SbDialog
 * again. */
void sb_offer_key_file (gpointer dialog, const GError *error);

/* browser-login.c. Has the user sign in to @url in Sunaba's own browser, and stores that. */
void sb_sign_in_to_site (SbDialog *dialog, const char *name, const char *url, gboolean is_new);
