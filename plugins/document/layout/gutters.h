/* SPDX-License-Identifier: MIT */

/* Columns of prose, which are read one after the other. */

#pragma once

#include "document/layout/lines.h"

/* White space that runs down between two columns, from the line @first to before @end. */
typedef struct
{
  float x;
  guint first, end;
} SbGutter;

/* Finds the one that has the most prose beside it. The gaps of a table do not count. */
gboolean sb_gutter_find (const SbPrint *print, const SbLines *lines, SbGutter *gutter);
