/* SPDX-License-Identifier: MIT */

/* One plugin: found by its manifest, and loaded at its first call. */

#pragma once

#include "daemon/bus/bus.h"
#include "daemon/bus/lifetime.h"

/* What plugins are run with. */
typedef struct
{
  SbBus *bus;
  SbConfig *config;
  SbLifetime *lifetime;
  SbTree *tree;
  guint n_holding; /* services that need the daemon to go on */
} SbPluginEnv;

typedef struct sunaba_context
{
  SbPluginEnv *env;
  char *folder;
  char *id; /* the folder's name, if the manifest is broken */
  gboolean is_bundled;
  gboolean is_capability;
  gboolean is_session_plugin; /* see daemon/capability/session-plugin.h */
  char *manifest;             /* checked and completed; see manifest.h */
  GError *failure;            /* why it offers nothing */

  /* For a service. */
  SbCaller *caller;
  const sunaba_plugin *table; /* once loaded */
  gboolean holds_daemon;
  char *state_folder;
} SbPlugin;

/* Reads the manifest. If that is broken, the plugin has a failure. */
SbPlugin *sb_plugin_new (SbPluginEnv *env, const char *folder, gboolean is_bundled);
void sb_plugin_free (SbPlugin *plugin);

/* A member of the manifest. */
SbJson sb_plugin_get (const SbPlugin *plugin, const char *key);
char *sb_plugin_get_module_path (const SbPlugin *plugin);

/* @plugin may be NULL. */
gboolean sb_plugin_offers_capability (const SbPlugin *plugin);

/* The JavaScript of a session plugin. */
char *sb_plugin_read_script (const SbPlugin *plugin, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbPlugin, sb_plugin_free)
