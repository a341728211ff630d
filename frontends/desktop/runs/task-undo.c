/* SPDX-License-Identifier: MIT */

#include "desktop/runs/task-undo.h"

#include "desktop/runs/task-details.h"

#define PREVIEW_HEIGHT 280

static void
call_undo (gpointer owner, const char *id, gboolean is_dry, SbResultFunc on_result)
{
  GString *params = sb_json_new ('{');

  sb_json_add_string (params, "taskId", id);
  sb_json_add_boolean (params, "dryRun", is_dry);
  sb_call (owner, "tasks.undo", sb_json_end (params), on_result);
}

/* The undo's own page lists what it left alone. */
static void
on_undone (gpointer owner, SbJson result)
{
  g_autofree char *id = sb_json_get_string (result, "taskId");

  if (sb_json_count (sb_json_get (result, "skipped")) > 0)
    gtk_widget_activate_action (owner, "app.show-task", "s", id);
}

static void
undo (gpointer owner, const char *id)
{
  call_undo (owner, id, FALSE, on_undone);
}

static GtkWidget *
make_preview (SbJson result)
{
  GtkWidget *rows = sb_list_new ();

  gtk_widget_set_valign (rows, GTK_ALIGN_START);
  sb_list_add_skipped (rows, sb_json_get (result, "skipped"));
  sb_list_add_paths (rows, _ ("Will Be Restored"), sb_json_get (result, "restored"));
  sb_list_add_paths (rows, _ ("Will Be Removed, or Moved Back"), sb_json_get (result, "removed"));
  return g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", rows, "propagate-natural-height", TRUE,
                       "max-content-height", PREVIEW_HEIGHT, "hscrollbar-policy", GTK_POLICY_NEVER,
                       NULL);
}

static void
explain_refusal (SbJson result)
{
  SbAlert *dialog = g_object_new (SB_TYPE_ALERT, "heading", _ ("Nothing Can Be Put Back"),
                                  "extra-child", make_preview (result), NULL);

  sb_alert_add_response (dialog, "close", _ ("_Close"));
  sb_alert_present (dialog, sb_find_main_window ());
}

static void
ask (GtkWidget *owner, SbJson result, const char *heading, const char *verb)
{
  gboolean skips = sb_json_count (sb_json_get (result, "skipped")) > 0;
  gboolean acts = sb_json_count (sb_json_get (result, "restored")) +
                      sb_json_count (sb_json_get (result, "removed")) >
                  0;

  if (acts)
    g_object_set (
        sb_ask_first (
            owner, heading,
            skips
                ? _ ("The files with a warning will be left alone. You can take this back afterwards.")
                : _ ("You can take this back afterwards."),
            verb, undo, g_object_get_data (G_OBJECT (owner), "task-to-undo")),
        "extra-child", make_preview (result), NULL);
  else if (skips)
    explain_refusal (result);
  else
    sb_toast (_ ("There is nothing to put back"));
}

static void
ask_to_undo (gpointer owner, SbJson result)
{
  ask (owner, result, _ ("Undo This Run?"), _ ("_Undo"));
}

static void
ask_to_redo (gpointer owner, SbJson result)
{
  ask (owner, result, _ ("Redo This Run?"), _ ("_Redo"));
}

void
sb_offer_undo (GtkWidget *owner, const char *id, gboolean is_redo)
{
  g_object_set_data_full (G_OBJECT (owner), "task-to-undo", g_strdup (id), g_free);
  call_undo (owner, id, TRUE, is_redo ? ask_to_redo : ask_to_undo);
}
