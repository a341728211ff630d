/* SPDX-License-Identifier: MIT */

/* What an XLSX holds beyond plain tables. */

#pragma once

#include "document/source.h"

typedef struct
{
  GPtrArray *sheets;   /* the names of those that are not empty */
  GPtrArray *features; /* such as "charts", each once */
  GHashTable *codes;   /* the number formats that its cells use, but for plain ones */
  gboolean has_widths; /* that someone has set */
} SbSurvey;

/* With @only_names, it lists the sheets, empty or not, and looks no further. */
SbSurvey *sb_survey_take (const SbSource *source, gboolean only_names, GError **error);
void sb_survey_free (SbSurvey *survey);

/* @feature is static, or NULL for none. */
void sb_survey_note (SbSurvey *survey, const char *feature);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbSurvey, sb_survey_free)
