/* SPDX-License-Identifier: MIT */

#include "desktop/runs/task-details.h"

#include "desktop/runs/locations.h"
#include "desktop/runs/result-view.h"
#include "desktop/runs/task-words.h"

#define MAX_LINES 15
#define MAX_LINE_CHARS 120

static void
add_lines (GtkWidget *list, const char *title, SbJson items, gboolean are_paths)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_auto (GStrv) lines = sb_json_to_strv (items);
  guint count = g_strv_length (lines), n_more = count - MIN (count, MAX_LINES);

  for (guint i = 0; i < count - n_more; i++)
    {
      g_autofree char *path = are_paths ? sb_word_path (lines[i]) : NULL;
      g_autofree char *line = sb_word_foreign (are_paths ? path : lines[i], MAX_LINE_CHARS);

      g_string_append_printf (text, "%s%s", i > 0 ? "\n" : "", line);
    }

  if (n_more > 0)
    g_string_append_printf (g_string_append_c (text, '\n'),
                            ngettext ("and %u more", "and %u more", n_more), n_more);
  if (count > 0)
    sb_list_add (list, NULL, title, text->str);
}

void
sb_list_add_paths (GtkWidget *list, const char *title, SbJson paths)
{
  add_lines (list, title, paths, TRUE);
}

void
sb_list_add_skipped (GtkWidget *list, SbJson skipped)
{
  guint count = 0;
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (skipped); sb_json_next (&iter, NULL, &item);)
    if (count++ < SB_PAGE_ROWS)
      {
        g_autofree char *path = sb_json_get_string (item, "path");
        g_autofree char *name = sb_word_path (path);
        g_autofree char *reason = sb_word_skip (item);

        sb_list_add (list, "dialog-warning-symbolic", name, reason);
      }

  sb_list_add_more (list, count - MIN (count, SB_PAGE_ROWS));
}

static guint
get_count (SbJson tally, const char *key)
{
  return sb_json_to_int (sb_json_get (tally, key), 0);
}

static void
add_account (GtkWidget *list, SbJson account, const char *name)
{
  g_autofree char *title = g_strdup_printf (_ ("Account %s"), name);
  g_autofree char *counts =
      g_strdup_printf (_ ("Times read: %u. Times it may have changed something: %u."),
                       get_count (account, "reads"), get_count (account, "writes"));

  sb_list_add (list, NULL, title, counts);
}

/* The calls of installed tools have rows of their own. */
static void
add_call (GtkWidget *list, SbJson call, const char *name)
{
  g_autofree char *title = g_strdup_printf (_ ("Server’s tool %s"), name);
  g_autofree char *counts = g_strdup_printf (
      _ ("Times used: %u. Failures: %u."), get_count (call, "count"), get_count (call, "failures"));

  if (strchr (name, '/') != NULL)
    sb_list_add (list, NULL, title, counts);
}

static void
add_tallies (GtkWidget *list, SbJson tallies,
             void (*add) (GtkWidget *list, SbJson tally, const char *name))
{
  SbJson tally;

  for (SbJsonIter iter = sb_json_iter (tallies); sb_json_next (&iter, NULL, &tally);)
    {
      g_autofree char *given = sb_json_get_string (tally, "name");
      g_autofree char *name = sb_word_foreign (given, MAX_LINE_CHARS);

      add (list, tally, name);
    }
}

void
sb_list_add_reach (GtkWidget *list, SbJson receipt)
{
  add_lines (list, _ ("Sites Reached"), sb_json_get (receipt, "hosts"), FALSE);
  add_lines (list, _ ("Sites Refused"), sb_json_get (receipt, "refusedHosts"), FALSE);
  add_tallies (list, sb_json_get (receipt, "accounts"), add_account);
  add_tallies (list, sb_json_get (receipt, "calls"), add_call);
  sb_list_add_paths (list, _ ("Files Read"), sb_json_get (receipt, "filesRead"));
  sb_list_add_paths (list, _ ("Files That Hold a Secret"),
                     sb_json_get (receipt, "filesWithSecrets"));
  add_lines (list, _ ("Notifications"), sb_json_get (receipt, "notifications"), FALSE);
  if (sb_json_is_true (sb_json_get (receipt, "truncated")))
    sb_list_add (list, NULL, _ ("It did more than could be listed."), NULL);
}

void
sb_list_add_technical (GtkWidget *list, SbJson task)
{
  SbJson receipt = sb_json_get (task, "receipt");
  double ms = sb_json_to_double (sb_json_get (receipt, "durationMs"), -1);
  g_autofree char *id = sb_json_get_string (task, "taskId");
  g_autofree char *version = sb_json_dup (sb_json_get (task, "version"));
  g_autofree char *cost =
      g_strdup_printf (_ ("%.2f s, with %.0f MB at most"), ms / 1000,
                       sb_json_to_double (sb_json_get (receipt, "peakMemoryMb"), 0));

  add_lines (list, _ ("Plugins Used"), sb_json_get (receipt, "plugins"), FALSE);
  add_lines (list, _ ("Packages Imported"), sb_json_get (receipt, "packages"), FALSE);
  add_lines (list, _ ("Failed Calls"), sb_json_get (receipt, "failedCalls"), FALSE);
  if (ms >= 0)
    sb_list_add (list, NULL, _ ("Time and Memory"), cost);
  if (version != NULL)
    sb_list_add (list, NULL, _ ("Version of the Tool"), version);
  sb_list_add (list, NULL, _ ("Task ID"), id);
}
