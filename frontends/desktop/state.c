/* SPDX-License-Identifier: MIT */

#include "desktop/state.h"

#include "desktop/words.h"

#define N_RECENT 5

G_DEFINE_FINAL_TYPE (SbState, sb_state, G_TYPE_OBJECT)

char *
sb_word_waiting (const char *name)
{
  return g_str_has_prefix (name, "script-")
             ? g_strdup (_ ("A script waits for your approval"))
             : g_strdup_printf (_ ("%s waits for your approval"), name);
}

char *
sb_word_lacking (const char *name)
{
  return g_strdup_printf (_ ("%s needs its settings"), name);
}

/* With a NULL @title, takes it back. */
static void
notify (const char *action, const char *name, const char *title)
{
  g_autofree char *id = g_strconcat (action, ".", name, NULL);
  g_autoptr (GNotification) notification = title != NULL ? g_notification_new (title) : NULL;

  if (notification == NULL)
    {
      g_application_withdraw_notification (g_application_get_default (), id);
      return;
    }

  g_notification_set_body (notification, _ ("It cannot go on without you"));
  g_notification_set_default_action_and_target (notification, action, "s", name);
  g_application_send_notification (g_application_get_default (), id, notification);
}

const char *
sb_state_get_newest_waiting (void)
{
  GStrv waiting = sb_state_get ()->waiting;

  return waiting[0] != NULL ? waiting[g_strv_length (waiting) - 1] : NULL;
}

static void
on_waiting (gpointer owner, SbJson result)
{
  SbState *self = owner;
  g_auto (GStrv) before = g_steal_pointer (&self->waiting);
  const char *newest;

  self->waiting = sb_json_to_strv (sb_json_get (result, "waiting"));
  for (char **name = before; *name != NULL; name++)
    if (!g_strv_contains ((const char *const *) self->waiting, *name))
      notify ("app.approve", *name, NULL);

  /* An assistant that tries script after script must not fill the screen. */
  newest = sb_state_get_newest_waiting ();
  if (newest != NULL && !g_strv_contains ((const char *const *) before, newest))
    {
      g_autofree char *title = sb_word_waiting (newest);

      notify ("app.approve", newest, title);
    }

  g_signal_emit_by_name (self, "changed");
}

static void
ignore_error (gpointer owner, const GError *error)
{
}

static void
list_waiting (SbState *self)
{
  sb_call_full (self, "approvals.list", NULL, (SbHandlers){ on_waiting, ignore_error });
}

static void
forget_lacking (gpointer name, const GError *error)
{
  SbState *self = sb_state_get ();

  notify ("app.enter-settings", gtk_string_object_get_string (name), NULL);
  g_ptr_array_remove (self->lacking, name);
  g_signal_emit_by_name (self, "changed");
}

void
sb_state_dismiss_lacking (void)
{
  GPtrArray *lacking = sb_state_get ()->lacking;

  if (lacking->len > 0)
    forget_lacking (lacking->pdata[lacking->len - 1], NULL);
}

static void
on_settings (gpointer name, SbJson result)
{
  if (sb_json_count (sb_json_get (result, "missingSettings")) == 0)
    forget_lacking (name, NULL);
}

static void
check_lacking (SbState *self)
{
  for (guint i = 0; i < self->lacking->len; i++)
    sb_call_full (
        self->lacking->pdata[i], "settings.describe",
        sb_json_object ("name", gtk_string_object_get_string (self->lacking->pdata[i]), NULL),
        (SbHandlers){ on_settings, forget_lacking });
}

static gboolean
has_name (gconstpointer object, gconstpointer name)
{
  return g_str_equal (gtk_string_object_get_string ((GtkStringObject *) object), name);
}

static void
add_lacking (SbState *self, const char *name)
{
  g_autofree char *title = sb_word_lacking (name);

  if (g_ptr_array_find_with_equal_func (self->lacking, name, has_name, NULL))
    return;

  g_ptr_array_add (self->lacking, gtk_string_object_new (name));
  notify ("app.enter-settings", name, title);
}

static gboolean
has_id (gconstpointer task, gconstpointer id)
{
  return sb_json_equals (sb_json_get (sb_json_of (task), "taskId"), id);
}

static void
on_task (SbState *self, const char *json)
{
  SbJson task = sb_json_of (json);
  g_autofree char *id = sb_json_get_string (task, "taskId");
  g_autofree char *name = sb_json_get_string (task, "name");
  gboolean is_new = !g_hash_table_contains (self->active, id);
  guint index = 0;

  if (sb_task_is_active (task))
    g_hash_table_add (self->active, g_strdup (id));
  else
    g_hash_table_remove (self->active, id);

  if (g_ptr_array_find_with_equal_func (self->recent, id, has_id, &index))
    g_ptr_array_remove_index (self->recent, index);
  else if (!is_new)
    index = N_RECENT;
  g_ptr_array_insert (self->recent, (int) MIN (index, self->recent->len), g_strdup (json));
  g_ptr_array_set_size (self->recent, (int) MIN (self->recent->len, N_RECENT));

  if (name != NULL && sb_json_equals (sb_json_get (task, "errorCode"), "settings_required"))
    add_lacking (self, name);
  g_signal_emit_by_name (self, "changed");
}

static void
on_recent (gpointer owner, SbJson result)
{
  SbState *self = owner;
  SbJson task;

  g_ptr_array_set_size (self->recent, 0);
  for (SbJsonIter iter = sb_json_iter (sb_json_get (result, "tasks"));
       sb_json_next (&iter, NULL, &task);)
    g_ptr_array_add (self->recent, sb_json_dup (task));
  g_signal_emit_by_name (self, "changed");
}

static void
list_recent (SbState *self)
{
  sb_call (self, "tasks.list", sb_json_object_of_int ("limit", N_RECENT), on_recent);
}

static void
on_status (SbState *self)
{
  g_hash_table_remove_all (self->active);
  g_signal_emit_by_name (self, "changed");
}

static void
sb_state_init (SbState *self)
{
  self->active = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->recent = g_ptr_array_new_with_free_func (g_free);
  self->waiting = g_new0 (char *, 1);
  self->lacking = g_ptr_array_new_with_free_func (g_object_unref);
  g_object_connect (sb_link_get (), "swapped-signal::task", on_task, self, "swapped-signal::status",
                    on_status, self, "swapped-signal::changed::history", list_recent, self,
                    "swapped-signal::changed::approvals", list_waiting, self,
                    "swapped-signal::changed::config", list_waiting, self,
                    "swapped-signal::changed::tools", list_waiting, self,
                    "swapped-signal::changed::tools", check_lacking, self, NULL);
}

static void
sb_state_class_init (SbStateClass *klass)
{
  g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
}

SbState *
sb_state_get (void)
{
  static SbState *self;

  if (self == NULL)
    self = g_object_new (sb_state_get_type (), NULL);
  return self;
}
