/* SPDX-License-Identifier: MIT */

/* The plugins that the daemon knows: found by their manifests, and loaded at their first call. */

#pragma once

#include "daemon/daemon.h"

typedef struct sunaba_context
{
  SbDaemon *daemon;
  char *folder;
  char *id; /* the folder's name, if the manifest is broken */
  gboolean is_bundled;
  gboolean is_capability;
  gboolean is_companion; /* see daemon/capability/companion.h */
  char *manifest;        /* checked and completed; see manifest.h */
  GError *failure;       /* why it offers nothing */

  /* For a service. */
  SbCaller *caller;
  const sunaba_plugin *table; /* once loaded */
  gboolean holds_daemon;
  char *state_folder;
} SbPlugin;

/* Reads the manifest. If that is broken, the plugin has a failure. */
SbPlugin *sb_plugin_new (SbDaemon *daemon, const char *folder, gboolean is_bundled);
void sb_plugin_free (SbPlugin *plugin);

/* A member of the manifest. */
SbJson sb_plugin_get (const SbPlugin *plugin, const char *key);
char *sb_plugin_get_module_path (const SbPlugin *plugin);

/* @plugin may be NULL. */
gboolean sb_plugin_offers_capability (const SbPlugin *plugin);

/* Returns: (nullable): the plugin's section of the guide. */
char *sb_plugin_read_guide (const SbPlugin *plugin);

/* The JavaScript of a companion. */
char *sb_plugin_read_script (const SbPlugin *plugin, GError **error);

/* Fills daemon->plugins with the bundled ones and the user's, each in the order of their ids. */
void sb_plugins_find (SbDaemon *daemon);
SbPlugin *sb_plugins_lookup (SbDaemon *daemon, const char *id);

/* Returns: (nullable): the companion that @grant brings. */
SbPlugin *sb_plugins_find_companion (SbDaemon *daemon, const SbGrant *grant);

/* Returns: (nullable): the capability that has @role among its "roles". */
SbPlugin *sb_plugins_find_role (SbDaemon *daemon, const char *role);

/* Whether a plugin of the user's may have @id. */
gboolean sb_plugins_check_id (SbDaemon *daemon, const char *id, GError **error);

/* Takes @plugin, and declares its methods and keys. */
void sb_plugins_add (SbDaemon *daemon, SbPlugin *plugin);

/* Calls that are under way go on. */
void sb_plugins_remove (SbDaemon *daemon, SbPlugin *plugin);

/* Refuses a grant that names a plugin, or has the type of one, which is not installed. */
gboolean sb_plugins_check_named (SbDaemon *daemon, const SbGrant *grant, GError **error);

/* Names one thing that @wanted has and @grant lacks, plugins included, or returns NULL. */
char *sb_plugins_find_excess (SbDaemon *daemon, const SbGrant *grant, const SbGrant *wanted);

/* service.c */
gboolean sb_service_load (SbPlugin *plugin, GError **error);
void sb_service_invoke (SbCall *call, SbJson params, gpointer plugin);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbPlugin, sb_plugin_free)
