/* SPDX-License-Identifier: MIT */

/* What one call of a capability writes. The daemon writes it, so it joins the quota, the
 * receipt and undo; and nothing has its place before the call has succeeded. */

#pragma once

#include "base/channel.h"
#include "daemon/capability/blobs.h"
#include "files/access.h"

typedef struct SbOutputs SbOutputs;

typedef enum
{
  SB_OUTPUT_NONE,
  SB_OUTPUT_FILE,
  SB_OUTPUT_FILES, /* the second and later are numbered */
  SB_OUTPUT_FOLDER,
} SbOutputKind;

/* Without @access, the outputs become blobs. */
SbOutputs *sb_outputs_new (SbTree *tree, SbAccess *access, SbBlobs *blobs);
void sb_outputs_free (SbOutputs *outputs);

/* Checks @path before any work is done. If it is NULL, one in /Temp is made up from @name. */
gboolean sb_outputs_aim (SbOutputs *outputs, SbOutputKind kind, const char *path, const char *name,
                         GError **error);

/* Returns: (nullable): the path of the one output, if the tool gave it. */
const char *sb_outputs_get_file (SbOutputs *outputs);

/* Takes the host's "create", "write" and "close", and ignores other events. */
gboolean sb_outputs_on_event (SbOutputs *outputs, const SbFrame *event, GError **error);

/* Puts them in their places. It belongs on the fiber. */
gboolean sb_outputs_commit (SbOutputs *outputs, GError **error);

/* Adds "files", and "blobs" or "blob", to an open object. */
void sb_outputs_write (SbOutputs *outputs, GString *out);
