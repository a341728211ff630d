/* SPDX-License-Identifier: MIT */

#pragma once

#include "files/tree.h"

/* Removes from /Temp what arrived or last changed over a day before @now_s. */
void sb_temp_clean (SbTree *tree, gint64 now_s);
