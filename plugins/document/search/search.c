/* SPDX-License-Identifier: MIT */

#include "document/search/search.h"

#include "base/cleanup.h"
#include "base/json-writer.h"
#include "document/search/query.h"
#include "document/search/refresh.h"

static void
summarize (SbJob *job, SbJson unreadable)
{
  SbJsonIter iter = sb_json_iter (unreadable);
  g_autofree char *reason = NULL;
  g_autofree char *path = NULL;
  g_autofree char *message = NULL;
  SbJson first;

  sb_json_add (job->data, "unreadable", unreadable);
  if (!sb_json_next (&iter, NULL, &first))
    return;

  path = sb_json_get_string (first, "path");
  reason = sb_json_get_string (first, "reason");
  message = g_strdup_printf ("Not searched, and listed in data.unreadable: %zu, such as %s. %s",
                             sb_json_count (unreadable), path, reason);
  sb_json_add_string (job->data, "message", message);
}

/* A failure is the index's, which is then thrown away. */
static gboolean
attempt (SbJob *job, GStrv phrases, GError **error)
{
  const char *path = sb_host->get_string (job->call, "path");
  const char *root = g_str_equal (path, "/") ? "" : path;
  g_autoptr (GString) unreadable = sb_json_new ('[');
  g_autoptr (SbStore) store = sb_index_open (error);

  g_string_assign (job->data, "{");
  if (store == NULL || !sb_index_refresh (store, job, root, unreadable, error) ||
      !sb_index_search (store, job, root, phrases, error))
    {
      sb_index_discard ();
      return FALSE;
    }

  summarize (job, sb_json_of_string (g_string_append_c (unreadable, ']')));
  return TRUE;
}

gboolean
sb_method_search (SbJob *job, GError **error)
{
  g_auto (GStrv) phrases = sb_query_split (sb_host->get_string (job->call, "query"));
  g_autofd int lock = -1;

  if (phrases[0] == NULL)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "query has no letter or digit to search for.");
  if (sb_host->get_string (job->call, "path")[0] != '/')
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "path must be a file's or a folder's.");
  if ((lock = sb_index_lock (job, error)) < 0)
    return FALSE;
  if (attempt (job, phrases, error))
    return TRUE;
  if (g_error_matches (*error, SB_ERROR, SB_ERROR_TOO_LARGE))
    return FALSE;

  g_clear_error (error);
  return attempt (job, phrases, error);
}
