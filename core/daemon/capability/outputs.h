/* SPDX-License-Identifier: MIT */

/* What one call of a capability writes. The daemon writes it, so it joins the quota, the
 * receipt and undo; and nothing has its place before the call has succeeded. */

#pragma once

#include "base/channel.h"
#include "daemon/capability/parcels.h"
#include "files/access.h"

typedef struct SbOutputs SbOutputs;

typedef enum
{
  SB_OUTPUT_NONE,
  SB_OUTPUT_FILE,
  SB_OUTPUT_FILES, /* the second and later are numbered */
  SB_OUTPUT_FOLDER,
} SbOutputKind;

/* Without @access, the outputs become parcels. */
SbOutputs *sb_outputs_new (SbTree *tree, SbAccess *access, SbParcels *parcels);
void sb_outputs_free (SbOutputs *outputs);

/* Checks @path before any work is done. If it is NULL, one in /Temp is made up from @name. */
gboolean sb_outputs_aim (SbOutputs *outputs, SbOutputKind kind, const char *path, const char *name,
                         GError **error);

/* Takes the host's "create", "write" and "close", and ignores other events. */
gboolean sb_outputs_on_event (SbOutputs *outputs, const SbFrame *event, GError **error);

/* As sb_batch_commit_some(). */
gboolean sb_outputs_commit_some (SbOutputs *outputs, gboolean *is_done, GError **error);

/* Adds "files", and "parcels" or "parcel", to an open object. */
void sb_outputs_write (SbOutputs *outputs, GString *out);
