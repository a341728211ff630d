/* SPDX-License-Identifier: MIT */

/* A dialog for a decision. Its two buttons stay in view, however much it says, and neither is the
 * default. Closing it decides nothing. */

#pragma once

#include "desktop/widgets.h"

G_DECLARE_FINAL_TYPE (SbPrompt, sb_prompt, SB, PROMPT, AdwWindow)

/* Without a label there is no button. */
typedef struct
{
  const char *label;
  void (*choose) (SbPrompt *prompt);
} SbChoice;

/* Presents it, empty. It frees @state with @destroy. */
SbPrompt *sb_prompt_new (const char *title, int height, gpointer state, GDestroyNotify destroy);
gpointer sb_prompt_get_state (gpointer prompt);

/* Empties it but for @heading, and gives the focus to @no. */
void sb_prompt_begin (SbPrompt *self, const char *heading, SbChoice no, SbChoice yes);

/* Returns @child. */
gpointer sb_prompt_add (SbPrompt *self, gpointer child);
void sb_prompt_add_text (SbPrompt *self, const char *text, const char *style);

/* Sets @text apart from Sunaba's own words, under @caption. */
void sb_prompt_add_quote (SbPrompt *self, const char *caption, const char *text);

void sb_prompt_enable_yes (SbPrompt *self, gboolean is_enabled);

/* Disables it for a moment, so that the second half of a double click cannot press it unread. */
void sb_prompt_hold_yes (SbPrompt *self);

/* Shows @error above the rest, which stays as it is. */
void sb_prompt_fail (gpointer prompt, const GError *error);
void sb_prompt_warn (SbPrompt *self, const char *text);

/* As sb_call_full(). The buttons do nothing until sb_prompt_begin() or sb_prompt_fail(). */
void sb_prompt_call (SbPrompt *self, const char *method, char *params, SbHandlers handlers);
