/* SPDX-License-Identifier: MIT */

#include "daemon/changes.h"

#include "base/json-writer.h"
#include "daemon/methods.h"
#include "daemon/run.h"

typedef struct
{
  SbDaemon *daemon;
  SbCall *call;
} Watcher;

static void
tell (Watcher *watcher, const char *name, const GString *json)
{
  sunaba_message event = sb_message (sb_json_of_string (json), -1);

  sb_call_emit (watcher->call, name, &event);
}

static void
tell_all (SbDaemon *daemon, const char *name, const GString *json)
{
  for (GSList *link = daemon->watchers; link != NULL; link = link->next)
    tell (link->data, name, json);
}

static GString *
summarize (SbTask task)
{
  GString *json = g_string_new (NULL);

  task.console = task.result = task.receipt = SB_JSON_NONE;
  sb_task_write (&task, json);
  return json;
}

void
sb_changes_note_task (SbDaemon *daemon, SbTask task)
{
  g_autoptr (GString) json = daemon->watchers != NULL ? summarize (task) : NULL;

  tell_all (daemon, "task", json);
}

void
sb_changes_note (SbJson topic, gpointer daemon)
{
  g_autoptr (GString) json = sb_json_new ('{');

  sb_json_add (json, "topic", topic);
  tell_all (daemon, "changed", g_string_append_c (json, '}'));
}

static void
on_cancelled (void *user_data)
{
  g_autofree Watcher *watcher = user_data;

  watcher->daemon->watchers = g_slist_remove (watcher->daemon->watchers, watcher);
  sb_call_return (watcher->call, sb_json_of ("{}"));
}

gboolean
sb_method_changes_watch (SbDaemon *daemon, SbCall *call, SbJson params, GError **error)
{
  Watcher *watcher = g_memdup2 (&(Watcher){ daemon, call }, sizeof (Watcher));
  GHashTableIter iter;
  gpointer run;

  daemon->watchers = g_slist_prepend (daemon->watchers, watcher);
  sb_call_on_cancel (call, on_cancelled, watcher);

  g_hash_table_iter_init (&iter, daemon->runs);
  while (g_hash_table_iter_next (&iter, NULL, &run))
    {
      g_autoptr (GString) json = summarize (sb_run_get_task (run));

      tell (watcher, "task", json);
    }

  return TRUE;
}
