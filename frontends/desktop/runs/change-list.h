/* SPDX-License-Identifier: MIT */

/* The files that a task changed, or a rehearsal would. A long list has pages, and a search. */

#pragma once

#include "desktop/runs/changes.h"
#include "desktop/widgets.h"

G_DECLARE_FINAL_TYPE (SbChangeList, sb_change_list, SB, CHANGE_LIST, AdwPreferencesGroup)

/* Takes @changes. @places is the result of files.root. @rehearsed is the folder with a rehearsal's
 * files while they can be looked at, and otherwise NULL. */
void sb_change_list_show (SbChangeList *self, GArray *changes, SbJson places,
                          const char *rehearsed);

/* Says that the list is not whole. */
void sb_change_list_set_cut (SbChangeList *self, gboolean is_cut);
