/* SPDX-License-Identifier: MIT */

/* Writes a resource bundle (.res) in the layout that ICU's uresdata.h describes. ICU's own writer
 * is the program genrb, which only developers have installed. */

#pragma once

#include <glib.h>

typedef struct SbBundle SbBundle;

/* Stands for a value of a bundle. */
typedef guint32 SbResource;

typedef struct
{
  const char *key;
  SbResource value; /* 0 leaves it out */
} SbMember;

/* @keys are all that its tables will use. */
SbBundle *sb_bundle_new (const char *const *keys);

/* @number must fit 28 bits. */
SbResource sb_bundle_int (gint32 number);
SbResource sb_bundle_add_ascii (SbBundle *bundle, const char *text);
SbResource sb_bundle_add_bytes (SbBundle *bundle, const guint8 *bytes, guint size);
SbResource sb_bundle_add_ints (SbBundle *bundle, const gint32 *numbers, guint count);
SbResource sb_bundle_add_array (SbBundle *bundle, const SbResource *items, guint count);

/* @members are in the order of their keys' bytes. */
SbResource sb_bundle_add_table (SbBundle *bundle, const SbMember *members, guint count);

/* Frees @bundle, and returns its file. */
GBytes *sb_bundle_finish (SbBundle *bundle, SbResource root_table);
