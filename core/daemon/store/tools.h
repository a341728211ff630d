/* SPDX-License-Identifier: MIT */

/* Installed tools and their versions, in the database.
 *
 * A function that takes a name fails with SB_ERROR_NOT_FOUND if it is unknown.
 * Changes are on the disk when they return. */

#pragma once

#include "daemon/store/store.h"

/* Points into a query. */
typedef struct
{
  const char *name;
  gint64 version;
  SbJson metadata;
  SbJson source;       /* a string; absent in a listing */
  SbJson lock;         /* of its packages; absent if it has none, and in a listing */
  gint64 installed_ms; /* 0 in a listing */
} SbTool;

/* Returns: (transfer full): the query that @tool, the current version, points into. */
SbQuery *sb_tools_find (SbStore *store, const char *name, SbTool *tool, GError **error);

/* The same for @version, where 0 is the current one. Versions count from 1, without gaps. */
SbQuery *sb_tools_find_at (SbStore *store, const char *name, gint64 version, SbTool *tool,
                           GError **error);

/* Adds the "source" of the version that was installed at @installed_ms to an open object, also if
 * the tool has been uninstalled. Adds nothing once it has been purged. */
gboolean sb_tools_write_past_source (SbStore *store, const char *name, gint64 version,
                                     gint64 installed_ms, GString *out, GError **error);

/* The number of the current version. */
gboolean sb_tools_find_version (SbStore *store, const char *name, gint64 *version, GError **error);

/* Gives the tools from the name @first on, in order, until @func returns FALSE. */
typedef gboolean (*SbToolFunc) (const SbTool *tool, gpointer user_data);
gboolean sb_tools_list (SbStore *store, const char *first, SbToolFunc func, gpointer user_data,
                        GError **error);

/* Adds {version, installedAt} for each version to an open array. */
gboolean sb_tools_write_versions (SbStore *store, const char *name, GString *out, GError **error);

/* Adds the lock of every version that has one to an open array. */
gboolean sb_tools_write_locks (SbStore *store, GString *out, GError **error);

/* Makes @tool the current version, and sets its number. */
gboolean sb_tools_add (SbStore *store, SbTool *tool, GError **error);

/* Makes the version before the current one current. Later ones are kept. */
gboolean sb_tools_roll_back (SbStore *store, const char *name, gint64 *version, GError **error);
