/* SPDX-License-Identifier: MIT */

/* What a tool has to ask before it does with an account or a server, and removing one. */

#include "desktop/access/access.h"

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

static void
set_guard (gpointer page, const char *approves)
{
  sb_detail_call (page, g_object_get_data (page, "set-method"),
                  sb_json_object ("name", sb_detail_get_name (page), "approves", approves, NULL));
}

static void
remove_account (gpointer page, const char *name)
{
  sb_detail_call (page, g_object_get_data (page, "remove-method"),
                  sb_json_object ("name", name, NULL));
}

static void
ask_to_remove (gpointer page)
{
  g_autofree char *heading = g_strdup_printf (_ ("Remove %s?"), sb_detail_get_name (page));

  sb_ask_first (
      page, heading,
      _ ("Tools that use it stop working. Sunaba forgets the key or login, but it stays valid until you cancel it at the service."),
      _ ("_Remove"), remove_account, sb_detail_get_name (page));
}

void
sb_detail_add_guard (SbDetail *page, const char *method, gboolean may_guard_reads)
{
  GtkWidget *list =
      sb_detail_add_list (page, _ ("Approval"),
                          _ ("If you change this, tools that you have approved for it ask again"));

  g_object_set_data (G_OBJECT (page), "set-method", (gpointer) method);
  sb_guard_add (list, sb_json_get (sb_detail_get_item (page), "approves"), may_guard_reads,
                set_guard, page);
}

void
sb_detail_offer_removal (SbDetail *page, const char *method)
{
  g_object_set_data (G_OBJECT (page), "remove-method", (gpointer) method);
  sb_detail_set_removal (page, _ ("_Remove…"), ask_to_remove);
}
