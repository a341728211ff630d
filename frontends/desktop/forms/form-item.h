/* SPDX-License-Identifier: MIT */

/* One property of a form: its field, or one for each value of a list, with the tool's description
 * of it and what is wrong with it. */

#pragma once

#include "desktop/widgets.h"

G_DECLARE_FINAL_TYPE (SbFormItem, sb_form_item, SB, FORM_ITEM, GtkBox)

/* @setting is from settings.describe. It and @value may be absent. */
SbFormItem *sb_form_item_new (const char *key, SbJson schema, gboolean is_required, SbJson setting,
                              SbJson value);

const char *sb_form_item_get_key (SbFormItem *self);

/* Gives JSON, or NULL for no value. It shows what is wrong with what was typed, in place of what it
 * has shown so far. */
char *sb_form_item_read (SbFormItem *self);

/* Whether saving it as a setting would change what is stored. */
gboolean sb_form_item_is_unsaved (SbFormItem *self);

/* Shows a problem from schemas.check, unless it shows a more telling one. */
void sb_form_item_add_problem (SbFormItem *self, SbJson problem);

/* Returns whether it has one. */
gboolean sb_form_item_focus_problem (SbFormItem *self);
