/* SPDX-License-Identifier: MIT */

#pragma once

#include "common/capability.h"

typedef struct
{
  double width_mm;
  double height_mm;
  double margin_mm; /* one that suits text */
} SbPaperSize;

/* The options `paper` and `landscape`. @is_wide stands for the latter if it is left out. */
SbPaperSize sb_get_paper_size (const SbJob *job, gboolean is_wide);
