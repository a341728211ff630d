/* SPDX-License-Identifier: MIT */

#include "document/search/search.h"

#include "base/cleanup.h"
#include "base/json-writer.h"
#include "document/search/query.h"
#include "document/search/refresh.h"

static void
summarize (SbJob *job, const SbGaps *gaps)
{
  SbJson unreadable = sb_json_of_string (g_string_append_c (gaps->unreadable, ']'));
  SbJsonIter iter = sb_json_iter (unreadable);
  g_autoptr (GString) message = g_string_new (NULL);
  SbJson first;

  if (gaps->n_images > 0)
    g_string_append_printf (message, "Images passed over: %u. To search one, give it as path. ",
                            gaps->n_images);
  if (gaps->n_skipped > gaps->n_images)
    g_string_append_printf (message, "Hidden, or no document, and passed over: %u. ",
                            gaps->n_skipped - gaps->n_images);
  if (gaps->n_skipped > 0)
    g_string_append_printf (message, "data.skipped lists %s. ",
                            gaps->n_skipped > SB_MAX_SKIPPED_LISTED
                                ? "the first " G_STRINGIFY (SB_MAX_SKIPPED_LISTED)
                                : "them");
  if (sb_json_next (&iter, NULL, &first))
    {
      g_autofree char *path = sb_json_get_string (first, "path");
      g_autofree char *reason = sb_json_get_string (first, "reason");

      g_string_append_printf (
          message, "Not searched, or only in part, and listed in data.unreadable: %zu. %s%s%s",
          sb_json_count (unreadable), strstr (reason, path) == NULL ? path : "",
          strstr (reason, path) == NULL ? ": " : "", reason);
    }

  sb_json_add (job->data, "unreadable", unreadable);
  sb_json_add (job->data, "skipped", sb_json_of_string (g_string_append_c (gaps->skipped, ']')));
  if (message->len > 0)
    sb_json_add_string (job->data, "message", g_strchomp (message->str));
}

/* A failure is the index's, which is then thrown away. */
static gboolean
attempt (SbJob *job, GStrv phrases, GError **error)
{
  const char *path = sb_host->get_string (job->call, "path");
  const char *root = g_str_equal (path, "/") ? "" : path;
  g_autoptr (GString) unreadable = sb_json_new ('[');
  g_autoptr (SbStore) store = sb_index_open (error);
  g_autoptr (GString) skipped = sb_json_new ('[');
  SbGaps gaps = { unreadable, skipped };

  g_string_assign (job->data, "{");
  if (store == NULL || !sb_index_refresh (store, job, root, &gaps, error) ||
      !sb_index_search (store, job, root, phrases, error))
    {
      sb_index_discard ();
      return FALSE;
    }

  summarize (job, &gaps);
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

  lock = sb_index_lock (job, error);
  if (lock < 0)
    return FALSE;
  if (attempt (job, phrases, error))
    return TRUE;
  if (g_error_matches (*error, SB_ERROR, SB_ERROR_TOO_LARGE))
    return FALSE;

  g_clear_error (error);
  return attempt (job, phrases, error);
}
