/* SPDX-License-Identifier: MIT */

/* The part of a schedule's dialog that says when it runs: at times, or as files arrive. */

#pragma once

#include "desktop/dialog.h"

G_DECLARE_FINAL_TYPE (SbWhenGroup, sb_when_group, SB, WHEN_GROUP, AdwPreferencesGroup)

/* @schedule is absent for a new one. The group emits "changed". */
SbWhenGroup *sb_when_group_new (SbJson schedule);

gboolean sb_when_group_is_watch (SbWhenGroup *self);

/* Only a tool that does can be given the files that arrive. */
void sb_when_group_set_tool_reads_files (SbWhenGroup *self, gboolean reads_files);

/* Calls @on_valid with the dialog and an object of parameters for scheduler.add or scheduler.edit.
 * Otherwise shows what is wrong, and makes the dialog ready again. */
void sb_when_group_check (SbWhenGroup *self, SbResultFunc on_valid);
