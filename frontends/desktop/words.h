/* SPDX-License-Identifier: MIT */

/* The daemon's data in the user's language. */

#pragma once

#include "desktop/task-words.h"
#include "desktop/widgets.h"

/* An RFC 3339 time in the local zone, with its date unless that is today. */
char *sb_word_time (SbJson time);

char *sb_word_hosts (SbJson hosts);

/* Adds rows to a boxed list: the permissions and the packages of a tool or an approval. */
void sb_list_add_permissions (GtkWidget *list, SbJson described);

/* The preset's name for an expression, or the expression. */
const char *sb_word_cron (const char *cron);

typedef struct
{
  const char *cron;
  const char *name; /* not yet translated */
} SbPreset;

/* Ends with NULLs. */
extern const SbPreset sb_presets[];
