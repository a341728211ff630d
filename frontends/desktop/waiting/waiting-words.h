/* SPDX-License-Identifier: MIT */

/* An item of waiting.list in the user's language, and what deals with it. */

#pragma once

#include "desktop/widgets.h"

typedef struct
{
  const char *label;
  const char *action;
  const char *target_key; /* the item's member that is the action's target */
  gboolean only_asks;     /* it opens a dialog, and does nothing by itself */
} SbRemedy;

/* An SbTranslateFunc. */
const char *sb_translate (const char *text);

/* A tool's text, which may be absent, without line breaks or invisible characters. */
char *sb_word_on_one_line (SbJson string, glong max_chars);

gboolean sb_waiting_is (SbJson item, const char *kind);
gboolean sb_waiting_is_cut_off (SbJson item);

/* A rehearsal does not: the assistant mostly applies it by itself. */
gboolean sb_waiting_holds_up_work (SbJson item);

/* One sentence. */
char *sb_word_waiting (SbJson item);
char *sb_word_question (SbJson question);
char *sb_word_waiting_count (gsize count);

SbRemedy sb_waiting_get_remedy (SbJson item);
