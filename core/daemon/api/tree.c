/* SPDX-License-Identifier: MIT */

/* The methods on the tree as a whole: where it is, how full, and what is shared. */

#include <errno.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "daemon/api/api.h"
#include "daemon/capability/cache.h"
#include "files/authors.h"
#include "files/journal.h"
#include "files/kept.h"
#include "files/quota.h"
#include "files/sharing.h"

static gboolean
is_reachable (const SbShare *share, const GPtrArray *shares)
{
  g_autofd int fd = sb_share_open (share, shares, NULL);

  return fd >= 0;
}

static void
write_missing_shares (const GPtrArray *shares, GString *out)
{
  sb_json_open (out, "missingShares", '[');
  for (guint i = 0; i < shares->len; i++)
    {
      const SbShare *share = shares->pdata[i];

      sb_json_add_string (out, NULL, is_reachable (share, shares) ? NULL : share->name);
    }

  sb_json_close (out, ']');
}

static void
write_shares (const GPtrArray *shares, GString *out)
{
  g_autoptr (GString) writable = sb_json_new ('[');

  sb_json_open (out, "shares", '{');
  for (guint i = 0; i < shares->len; i++)
    {
      const SbShare *share = shares->pdata[i];

      sb_json_add_string (out, share->name, share->folder);
      sb_json_add_string (writable, NULL, share->is_writable ? share->name : NULL);
    }

  sb_json_close (out, '}');
  sb_json_add (out, "writableShares", sb_json_finish (writable));
}

static gboolean
files_root (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  if (!sb_journal_open_tree (tree, error))
    return FALSE;

  sb_json_add_string (out, "path", tree->root_path);
  write_shares (tree->shares, out);
  return TRUE;
}

static gboolean
files_locate (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *given = sb_json_get_string (params, "path");
  g_autofree char *path = sb_path_normalize (given, error);
  const SbShare *share;

  if (path == NULL || !sb_journal_open_tree (tree, error))
    return FALSE;
  if ((share = sb_tree_find_share (tree, path)) == NULL && !sb_is_in_standard_folder (path))
    return sb_tree_fail_at (path, ENOENT, error);

  sb_json_add_string (out, "path", path);
  sb_json_add_string (out, "root", share != NULL ? share->folder : tree->root_path);
  sb_json_add_string (out, "relative", share != NULL ? sb_share_get_relative (share, path) : path);
  return TRUE;
}

static gboolean
files_authors (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *given = sb_json_get_string (params, "path");
  g_autofree char *path = sb_path_normalize (given, error);
  g_auto (GStrv) files = sb_json_to_strv (sb_json_get (params, "files"));

  return path != NULL && sb_journal_open_tree (tree, error) &&
         sb_authors_write (tree, path, (const char *const *) files, out, error);
}

static gboolean
files_usage (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  if (!files_root (tree, call, params, out, error) || !sb_config_refresh (tree->config, error))
    return FALSE;

  sb_json_add_int (out, "usedBytes", (gint64) sb_quota_count (tree));
  sb_json_add_int (out, "keptBytes", (gint64) sb_kept_measure (tree));
  sb_json_add_int (out, "quotaBytes",
                   (gint64) (sb_config_get_uint (tree->config, "files.quota-mb") * SB_MIB));
  write_missing_shares (tree->shares, out);
  return TRUE;
}

static gboolean
files_share (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  g_autofree char *folder = sb_json_get_string (params, "folder");
  g_autofree char *search_path = sb_json_get_string (params, "searchPath");

  if (!sb_journal_open_tree (tree, error))
    return FALSE;
  if (folder != NULL)
    return sb_tree_share (tree, name, folder, sb_json_is_true (sb_json_get (params, "write")),
                          search_path, error);
  if (!sb_tree_unshare (tree, name, error))
    return FALSE;

  sb_caches_clear ();
  return TRUE;
}

static gboolean
files_check_room (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  if (!sb_journal_open_tree (tree, error))
    return FALSE;

  sb_json_add_int (out, "usedBytes", (gint64) sb_quota_count (tree));
  sb_json_add_int (out, "diskRoomBytes", (gint64) sb_quota_get_disk_room (tree));
  return sb_quota_take (tree, 1, error);
}

static gboolean
files_check_root (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *root = sb_json_get_string (params, "value");

  if (sb_tree_check_apart (tree, root, error) && sb_tree_check_root (root, error))
    return TRUE;

  g_prefix_error (error, "The value of files.root is wrong. ");
  return FALSE;
}

const SbMethod sb_api_tree[] = {
  { "files.check-room", SB_ON_FIBER, G_CALLBACK (files_check_room) },
  { "files.check-root", SB_ON_FIBER, G_CALLBACK (files_check_root) },
  { "files.root", SB_ON_FIBER, G_CALLBACK (files_root) },
  { "files.locate", SB_ON_FIBER, G_CALLBACK (files_locate) },
  { "files.authors", SB_ON_FIBER, G_CALLBACK (files_authors) },
  { "files.usage", SB_ON_FIBER, G_CALLBACK (files_usage) },
  { "files.share", SB_ON_FIBER, G_CALLBACK (files_share) },
  { NULL },
};
