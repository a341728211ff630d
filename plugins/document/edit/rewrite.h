/* SPDX-License-Identifier: MIT */

/* Saves an Office or ODF file with some of its parts changed. All others stay byte for byte, and in
 * their order. */

#pragma once

#include "document/edit/dom.h"

typedef struct SbRewrite SbRewrite;

/* Refuses a file that is signed, and an output whose extension is not the file's own: Office does
 * not open an XLSM that is called .xlsx. @source and @package must outlive it. */
SbRewrite *sb_rewrite_new (const SbSource *source, SbPackage *package, GError **error);
void sb_rewrite_free (SbRewrite *rewrite);

/* Returns: (transfer none): the root of @part, which is the same at each call. It is written only
 * after sb_rewrite_touch(). */
xmlNode *sb_rewrite_load (SbRewrite *rewrite, const char *part, GError **error);

/* Says that the tree which @node is in has changed. */
void sb_rewrite_touch (const xmlNode *node);

/* Each of these decides what becomes of @part, and the last word counts. A part that the package
 * lacks is added, and its content type and relation are the caller's to add. */
void sb_rewrite_put (SbRewrite *rewrite, const char *part, GBytes *bytes);
void sb_rewrite_remove (SbRewrite *rewrite, const char *part);

/* For a part that may be long. While the file is saved, @produce is called for each next piece,
 * which it adds to the empty @piece. Adding nothing ends the part. Parts are produced one at a
 * time, in the order of the ZIP. */
typedef gboolean SbProducer (GString *piece, gpointer user_data, GError **error);
void sb_rewrite_stream (SbRewrite *rewrite, const char *part, SbProducer *produce,
                        gpointer user_data);

/* Writes the call's one output. */
gboolean sb_rewrite_save (SbRewrite *rewrite, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbRewrite, sb_rewrite_free)
