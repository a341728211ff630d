/* SPDX-License-Identifier: MIT */

/* Checks a server, and shows its tools or why it does not work. */

#include "base/words/errors.h"
#include "desktop/access/access.h"
#include "desktop/window.h"

#define MAX_NAME_CHARS 100
#define MAX_SUMMARY_CHARS 200

static void
add_tool (GtkWidget *list, SbJson tool)
{
  g_autofree char *name = sb_json_get_string (tool, "name");
  g_autofree char *description = sb_json_get_string (tool, "description");
  g_autofree char *title = sb_shorten (name, MAX_NAME_CHARS);
  g_autofree char *summary = sb_shorten (description, MAX_SUMMARY_CHARS);
  gboolean only_reads =
      sb_json_is_true (sb_json_get (sb_json_get (tool, "annotations"), "readOnlyHint"));
  GtkWidget *row = sb_list_add (list, NULL, title, g_strdelimit (summary, "\r\n", ' '));
  GtkWidget *label = gtk_label_new (only_reads ? _ ("Only reads") : _ ("May change"));

  gtk_widget_add_css_class (label, "caption");
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), label);
}

static void
on_checked (gpointer bin, SbJson result)
{
  GtkWidget *page = adw_preferences_page_new ();
  GtkWidget *list = sb_item_list_new (add_tool, _ ("It has no tools"));

  sb_item_list_set (list, sb_json_get (result, "tools"));
  adw_preferences_page_add (
      ADW_PREFERENCES_PAGE (page),
      ADW_PREFERENCES_GROUP (sb_group_new (_ ("The Server Works"),
                                           _ ("These are its tools, in its own words"), list)));
  adw_bin_set_child (bin, page);
}

static void
on_failed (gpointer bin, const GError *error)
{
  g_autofree char *text = sb_word_error (error);
  g_autofree char *markup = g_markup_escape_text (text, -1);
  GtkWidget *details =
      g_object_new (ADW_TYPE_CLAMP, "child", sb_details_new (error->message), NULL);

  adw_bin_set_child (bin,
                     g_object_new (ADW_TYPE_STATUS_PAGE, "icon-name", "dialog-warning-symbolic",
                                   "title", _ ("The Server Does Not Work"), "description", markup,
                                   "child", details, NULL));
}

void
sb_show_server_tools (const char *name)
{
  GtkWidget *spinner =
      g_object_new (GTK_TYPE_SPINNER, "spinning", TRUE, "height-request", 32, NULL);
  GtkWidget *bin = g_object_new (
      ADW_TYPE_BIN, "child",
      g_object_new (ADW_TYPE_STATUS_PAGE, "title", _ ("Connecting…"), "child", spinner, NULL),
      NULL);

  sb_window_push (sb_window_present (), name, bin);
  sb_call_full (bin, "mcp-client.check", sb_json_object ("name", name, NULL),
                (SbHandlers){ on_checked, on_failed });
}
