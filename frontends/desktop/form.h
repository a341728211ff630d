/* SPDX-License-Identifier: MIT */

/* A field for each property of a JSON Schema. The daemon judges the values, not the form. */

#pragma once

#include "desktop/widgets.h"

G_DECLARE_FINAL_TYPE (SbForm, sb_form, SB, FORM, AdwPreferencesGroup)

/* For a tool's arguments. */
SbForm *sb_form_new (SbJson schema);

/* For its settings, with the list from settings.describe and the object from settings.values. */
SbForm *sb_form_new_for_settings (SbJson schema, SbJson settings, SbJson values);

/* Returns an object, or NULL. With @only_changes, one that has been emptied is null in it. */
char *sb_form_collect (SbForm *self, gboolean only_changes, GError **error);
