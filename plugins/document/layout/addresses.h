/* SPDX-License-Identifier: MIT */

#pragma once

#include "document/layout/tables.h"

/* Whether @table is really an address with another block beside it, as at the head of a letter.
 * If so, @x is set to a place between the two. */
gboolean sb_address_find (const SbPrintedTable *table, float *x);
