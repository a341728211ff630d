/* SPDX-License-Identifier: MIT */

/* A field for each property of a JSON Schema. The daemon judges the values, and the form says at
 * each field what is wrong with it. It belongs in an SbDialog, which Enter in a field submits. */

#pragma once

#include "desktop/dialog.h"

G_DECLARE_FINAL_TYPE (SbForm, sb_form, SB, FORM, AdwPreferencesGroup)

/* For the arguments of @tool, as tools.get gives it. @values are those to start with, or absent. */
SbForm *sb_form_new (SbJson tool, SbJson values);

/* For its settings, with the list from settings.describe and the object from settings.values. */
SbForm *sb_form_new_for_settings (SbJson schema, SbJson settings, SbJson values);

/* Leaves out the property @key, which something else supplies. NULL brings it back. */
void sb_form_leave_out (SbForm *self, const char *key);

/* Calls @on_valid with the dialog and an object: the arguments, or the settings that have changed,
 * where one to be removed is null. Otherwise shows what is wrong, and makes the dialog ready again.
 */
void sb_form_check (SbForm *self, SbResultFunc on_valid);
