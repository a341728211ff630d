/* SPDX-License-Identifier: MIT */

/* The methods on the tree as a whole: where it is, how full, and what is shared. */

#include <errno.h>

#include "base/bounds.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "daemon/api/api.h"
#include "daemon/capability/cache.h"
#include "files/journal.h"
#include "files/kept.h"
#include "files/quota.h"
#include "files/sharing.h"

static gboolean
files_root (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  if (!sb_journal_open_tree (tree, error))
    return FALSE;

  sb_json_add_string (out, "path", tree->root_path);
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

/* Adds the authors of what lies both in the folder @path, which is really at @real, and in the part
 * of the tree that is called @part and is really at @real_part. */
static gboolean
write_authors_in (SbTree *tree, const char *path, const char *real, const char *part,
                  const char *real_part, GString *out, GError **error)
{
  gboolean is_inside = sb_path_is_within (real, real_part);
  g_autofree char *folder = NULL;
  g_autofree char *shown = NULL;
  g_autoptr (SbPlace) place = NULL;

  if (!is_inside && !sb_path_is_within (real_part, real))
    return TRUE;

  folder = g_strconcat (part, is_inside ? real + strlen (real_part) : "", NULL);
  shown = g_strconcat (path, is_inside ? "" : real_part + strlen (real), NULL);

  /* The journal spells a path as the disk does. */
  place = sb_tree_find (tree, folder, SB_TO_READ, NULL);
  return sb_journal_write_authors (tree, place != NULL ? place->path : folder, shown, out, error);
}

/* A read-only share may show files that tasks write under another name. */
static gboolean
files_authors (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *given = sb_json_get_string (params, "path");
  g_autofree char *path = sb_path_normalize (given, error);
  g_autofree char *real_root = NULL;
  g_autofree char *real = NULL;
  const SbShare *share;
  gboolean ok;

  if (path == NULL || !sb_journal_open_tree (tree, error))
    return FALSE;
  if ((share = sb_tree_find_share (tree, path)) == NULL)
    return sb_journal_write_authors (tree, path, path, out, error);

  real = g_strconcat (share->folder, sb_share_get_relative (share, path), NULL);
  real_root = sb_resolve (tree->root_path);
  ok = write_authors_in (tree, path, real, "", real_root, out, error);
  for (guint i = 0; ok && i < tree->shares->len; i++)
    {
      const SbShare *other = tree->shares->pdata[i];
      g_autofree char *part = sb_path_child (SB_SHARED, other->name);

      ok = write_authors_in (tree, path, real, part, other->folder, out, error);
    }

  return ok;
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
files_usage (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  if (!files_root (tree, call, params, out, error) || !sb_config_refresh (tree->config, error))
    return FALSE;

  sb_json_add_int (out, "usedBytes", (gint64) sb_quota_count (tree));
  sb_json_add_int (out, "keptBytes", (gint64) sb_kept_measure (tree));
  sb_json_add_int (out, "quotaBytes",
                   (gint64) (sb_config_get_uint (tree->config, "files.quota-mb") * SB_MIB));
  write_shares (tree->shares, out);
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

const SbMethod sb_api_tree[] = {
  { "files.check-room", SB_ON_FIBER, G_CALLBACK (files_check_room) },
  { "files.root", SB_ON_FIBER, G_CALLBACK (files_root) },
  { "files.locate", SB_ON_FIBER, G_CALLBACK (files_locate) },
  { "files.authors", SB_ON_FIBER, G_CALLBACK (files_authors) },
  { "files.usage", SB_ON_FIBER, G_CALLBACK (files_usage) },
  { "files.share", SB_ON_FIBER, G_CALLBACK (files_share) },
  { NULL },
};
