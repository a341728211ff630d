/* SPDX-License-Identifier: MIT */

/* What a tool has to ask before it does with an account or a server. */

#include "desktop/access.h"

typedef struct
{
  GtkSwitch *writes;
  GtkSwitch *reads; /* or NULL */
  SbConfirmFunc on_change;
  gpointer owner;
} Guard;

const char *
sb_guard_get (GtkWidget *list)
{
  const Guard *guard = g_object_get_data (G_OBJECT (list), "guard");

  if (!gtk_switch_get_active (guard->writes))
    return "nothing";
  return guard->reads != NULL && gtk_switch_get_active (guard->reads) ? "all" : "writes";
}

static void
on_switched (GtkWidget *list)
{
  const Guard *guard = g_object_get_data (G_OBJECT (list), "guard");

  if (guard->on_change != NULL)
    guard->on_change (guard->owner, sb_guard_get (list));
}

void
sb_guard_add (GtkWidget *list, SbJson approves, gboolean may_guard_reads, SbConfirmFunc on_change,
              gpointer owner)
{
  Guard guard = { .on_change = on_change, owner };

  guard.writes =
      sb_list_add_switch (list, _ ("Ask Before Changes"),
                          _ ("Without this, any tool can send, change and delete things there"),
                          !sb_json_equals (approves, "nothing"));
  g_signal_connect_swapped (guard.writes, "notify::active", G_CALLBACK (on_switched), list);
  if (may_guard_reads)
    {
      guard.reads =
          sb_list_add_switch (list, _ ("Ask Before Reading Too"),
                              _ ("Without this, any tool can read there and tell your assistant"),
                              sb_json_equals (approves, "all"));
      g_signal_connect_swapped (guard.reads, "notify::active", G_CALLBACK (on_switched), list);
      g_object_bind_property (guard.writes, "active", gtk_widget_get_last_child (list), "sensitive",
                              G_BINDING_SYNC_CREATE);
    }

  g_object_set_data_full (G_OBJECT (list), "guard", g_memdup2 (&guard, sizeof guard), g_free);
}
