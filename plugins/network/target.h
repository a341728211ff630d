/* SPDX-License-Identifier: MIT */

/* Where a request goes: a URL, read once. What is checked and what is
 * connected to both come from here. */

#pragma once

#include <glib.h>

typedef struct
{
  char *host; /* normalized; see base/hosts.h */
  guint16 port;
  char *pattern;           /* the entry that would allow it */
  GUri *uri;               /* with the normalized host */
  gboolean is_raw;         /* the caller speaks the protocol itself */
  gboolean may_be_private; /* by the caller's permissions, whatever network.allow-private says */
} SbTarget;

SbTarget *sb_target_new (const char *url, GError **error);

/* Port 443 is taken for https, and any other for http. */
SbTarget *sb_target_new_raw (const char *host, guint16 port, GError **error);
void sb_target_free (SbTarget *target);
gboolean sb_target_is_secure (const SbTarget *target);

/* Gives the query's parameter @name the one value @value. The rest stays as it was written. */
void sb_target_set_parameter (SbTarget *target, const char *name, const char *value);

/* A name or a value of a query, as the most lenient server reads it. @length may be -1. */
char *sb_query_decode (const char *text, gssize length);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbTarget, sb_target_free)
