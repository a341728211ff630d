/* SPDX-License-Identifier: MIT */

/* A tool's metadata, checked. */

#pragma once

#include "daemon/policy/grant.h"

typedef struct
{
  guint timeout_ms;
  guint memory_mb;
  guint cpu_percent;
} SbLimits;

typedef struct
{
  char *json;
  char *name; /* NULL if left out */
  SbGrant *grant;
  SbLimits limits;
  gboolean sets_memory;
  guint concurrency; /* 0 for no limit */
} SbMetadata;

/* The limits of a tool that names none. */
SbLimits sb_limits_default (void);

/* @json is what the module exported; null stands for no metadata. @type is the
 * type to assume if it names none, or NULL. */
SbMetadata *sb_metadata_new (SbJson json, const char *type, GError **error);
void sb_metadata_free (SbMetadata *metadata);

/* Whether the schema of a setting has a password anywhere in it, or may have, by a $ref. */
gboolean sb_setting_is_secret (SbJson property);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbMetadata, sb_metadata_free)
