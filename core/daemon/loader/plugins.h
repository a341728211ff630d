/* SPDX-License-Identifier: MIT */

/* The set of plugins: their ids, finding them, and which of them a grant brings. */

#pragma once

#include "daemon/loader/plugin.h"

typedef struct
{
  SbPluginEnv env;
  GPtrArray *all; /* of SbPlugin: the bundled ones and the user's, each in the order of their ids */
  GPtrArray *removed;             /* which calls and sandboxes may still refer to */
  char *capabilities;             /* JSON, for core/worker/js/runtime/imports.js */
  SbMethodFunc invoke_capability; /* gets the plugin */
} SbPlugins;

SbPlugins *sb_plugins_new (const SbPluginEnv *env, SbMethodFunc invoke_capability);
void sb_plugins_free (SbPlugins *plugins);

/* The set that @plugin was read for. */
static inline SbPlugins *
sb_plugins_of (const SbPlugin *plugin)
{
  return (SbPlugins *) plugin->env; /* its first member */
}

/* sb_plugin_new(), where an id that the user may not take is a failure too. */
SbPlugin *sb_plugins_read (SbPlugins *plugins, const char *folder, gboolean is_bundled);

SbPlugin *sb_plugins_lookup (SbPlugins *plugins, const char *id);

/* Returns: (nullable): the session plugin that @grant brings. */
SbPlugin *sb_plugins_find_session_plugin (SbPlugins *plugins, const SbGrant *grant);

/* Returns: (nullable): the capability that has @role among its "roles". */
SbPlugin *sb_plugins_find_role (SbPlugins *plugins, const char *role);

/* Whether a plugin of the user's may have @id. */
gboolean sb_plugins_check_id (SbPlugins *plugins, const char *id, GError **error);

/* Takes @plugin, and declares its methods and keys. */
void sb_plugins_add (SbPlugins *plugins, SbPlugin *plugin);

/* Calls that are under way go on. */
void sb_plugins_remove (SbPlugins *plugins, SbPlugin *plugin);

/* Refuses a grant that names a plugin, or has the type of one, which is not installed. */
gboolean sb_plugins_check_named (SbPlugins *plugins, const SbGrant *grant, GError **error);

/* Names one thing that @wanted has and @grant lacks, plugins included, or returns NULL. */
char *sb_plugins_find_excess (SbPlugins *plugins, const SbGrant *grant, const SbGrant *wanted);
