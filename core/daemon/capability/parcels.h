/* SPDX-License-Identifier: MIT */

/* Bytes on their way between a tool and a plugin, which may be more than a frame
 * holds. Each parcel is a staged file that never gets a place in the tree. */

#pragma once

#include "files/staging.h"

typedef struct SbParcels SbParcels;

SbParcels *sb_parcels_new (void);
void sb_parcels_free (SbParcels *parcels);

/* Takes @file, and returns its id, or 0. */
gint64 sb_parcels_add (SbParcels *parcels, SbStaged *file, GError **error);

/* With an @id of 0, starts a new parcel and sets @id. */
gboolean sb_parcels_append (SbParcels *parcels, SbTree *tree, gint64 *id, gconstpointer data,
                            gsize length, GError **error);

/* Returns: (transfer full): the parcel, which is no longer known by @id. */
SbStaged *sb_parcels_take (SbParcels *parcels, gint64 id, GError **error);

/* Refuses a size that no tool could hold in its memory. */
gboolean sb_parcels_check_size (guint64 bytes, GError **error);
