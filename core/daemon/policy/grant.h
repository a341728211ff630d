/* SPDX-License-Identifier: MIT */

/* What a session may reach. It never changes once made. */

#pragma once

#include "base/json.h"

typedef struct
{
  gboolean network;
  GStrv domains;       /* normalized; empty without network */
  GStrv private_hosts; /* those that may have a private address. NULL, but for a service's script */
  gboolean reads_files;
  gboolean writes_files;
  char *type;                   /* which brings the plugin that it grants; NULL for plain "node" */
  GStrv plugins;                /* those that it names */
  gboolean has_default_plugins; /* those that the flags above bring */
} SbGrant;

/* From a tool's metadata, whose types have been checked. */
SbGrant *sb_grant_new (SbJson metadata, GError **error);

/* The same, and privateHosts, which no tool can give itself. */
SbGrant *sb_grant_new_for_service (SbJson permissions, GError **error);

SbGrant *sb_grant_ref (SbGrant *grant);
void sb_grant_unref (SbGrant *grant);

/* @permission is a method's, and is absent if it needs none. */
gboolean sb_grant_has (const SbGrant *grant, SbJson permission);

/* @granted_by is the manifest's, and is absent for a plugin that has to be named. */
gboolean sb_grant_has_plugin (const SbGrant *grant, const char *id, SbJson granted_by);

/* The line of metadata that gives @permission: a flag, such as fsEnabled, or else a type. */
char *sb_permission_describe (SbJson permission);

/* Names one thing, other than a plugin, that @wanted has and @grant lacks, or returns NULL. */
char *sb_grant_find_excess (const SbGrant *grant, const SbGrant *wanted);

/* Writes the permissions under the names that metadata gives them. */
void sb_grant_write (const SbGrant *grant, GString *out, const char *key);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbGrant, sb_grant_unref)
