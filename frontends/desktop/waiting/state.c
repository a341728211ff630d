/* SPDX-License-Identifier: MIT */

#include "desktop/waiting/state.h"

#include "desktop/words.h"

#define N_RECENT 5

G_DEFINE_FINAL_TYPE (SbState, sb_state, G_TYPE_OBJECT)

SbJson
sb_state_get_waiting (void)
{
  return sb_json_of (sb_state_get ()->waiting);
}

static void list_waiting (SbState *self);

static void
end_listing (SbState *self)
{
  self->is_listing = FALSE;
  if (self->is_outdated)
    list_waiting (self);
}

static void
on_waiting (gpointer owner, SbJson result)
{
  SbState *self = owner;

  g_free (self->waiting);
  self->waiting = sb_json_dup (sb_json_get (result, "items"));
  g_signal_emit_by_name (self, "waiting-changed");
  g_signal_emit_by_name (self, "changed");
  end_listing (self);
}

static void
on_not_listed (gpointer self, const GError *error)
{
  end_listing (self);
}

/* Changes that come while one listing is under way cause only one more. */
static void
list_waiting (SbState *self)
{
  if ((self->is_outdated = self->is_listing))
    return;

  self->is_listing = TRUE;
  sb_call_full (self, "waiting.list", NULL, (SbHandlers){ on_waiting, on_not_listed });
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
  g_object_connect (sb_link_get (), "swapped-signal::task", on_task, self, "swapped-signal::status",
                    on_status, self, "swapped-signal::changed::history", list_recent, self,
                    "swapped-signal::changed::waiting", list_waiting, self, NULL);
}

static void
sb_state_class_init (SbStateClass *klass)
{
  g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
  g_signal_new ("waiting-changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                NULL, G_TYPE_NONE, 0);
}

SbState *
sb_state_get (void)
{
  static SbState *self;

  if (self == NULL)
    self = g_object_new (sb_state_get_type (), NULL);
  return self;
}
