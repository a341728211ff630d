/* SPDX-License-Identifier: MIT */

#include "desktop/access/access.h"
#include "desktop/pages.h"

static void
add_account (void)
{
  sb_show_new_account ("");
}

static void
add_server (void)
{
  sb_show_new_server ("");
}

static const struct
{
  const SbAccessKind *kind;
  const char *title;
  const char *description;
  const char *empty;
  const char *add_label;
  void (*add) (void);
} sections[] = {
  { &sb_folders, N_ ("Folders"), N_ ("Tools can see only these"), NULL, N_ ("Share a Folder…"),
    sb_show_new_share },
  { &sb_accounts, N_ ("Accounts"), N_ ("Websites and services that tools can use as you"),
    N_ ("No accounts"), N_ ("Add an Account…"), add_account },
  { &sb_servers, N_ ("Servers"), N_ ("Other MCP servers, whose tools your tools can use"),
    N_ ("No servers"), N_ ("Add a Server…"), add_server },
  { &sb_approvals, N_ ("Standing Approvals"), N_ ("What tools may do without asking you again"),
    N_ ("No approvals"), N_ ("Approve a Site…"), sb_show_new_site },
};

struct _SbAccessPage
{
  AdwBin parent_instance;
  GtkWidget *lists[G_N_ELEMENTS (sections)];
};

G_DEFINE_FINAL_TYPE (SbAccessPage, sb_access_page, ADW_TYPE_BIN)

static void
on_listed (gpointer list, SbJson result)
{
  const SbAccessKind *kind = g_object_get_data (list, "kind");
  g_autofree char *items = kind->list (result);

  sb_item_list_set (list, sb_json_of (items));
}

/* The plugin for a kind may have been left out. */
static void
on_not_listed (gpointer list, const GError *error)
{
  if (g_error_matches (error, SB_ERROR, SB_ERROR_NOT_FOUND))
    gtk_widget_hide (gtk_widget_get_ancestor (list, ADW_TYPE_PREFERENCES_GROUP));
  else if (!g_error_matches (error, SB_ERROR, SB_ERROR_INTERRUPTED))
    sb_show_error (list, error);
}

static void
refresh (gpointer owner)
{
  for (gsize i = 0; i < G_N_ELEMENTS (sections); i++)
    sb_call_full (SB_ACCESS_PAGE (owner)->lists[i], sections[i].kind->method, NULL,
                  (SbHandlers){ on_listed, on_not_listed });
}

/* Four buttons say "Add…", and their content names them so as it gets into the window. */
static void
name_by_tooltip (GtkWidget *button)
{
  gtk_accessible_reset_relation (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_RELATION_LABELLED_BY);
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  gtk_widget_get_tooltip_text (button), -1);
}

static GtkWidget *
new_add_button (const char *label, void (*add) (void))
{
  GtkWidget *content = g_object_new (ADW_TYPE_BUTTON_CONTENT, "icon-name", "list-add-symbolic",
                                     "label", _ ("Add…"), NULL);
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "child", content, "has-frame", FALSE, "tooltip-text", label,
                    "valign", GTK_ALIGN_CENTER, "margin-start", 12, NULL);

  g_signal_connect (button, "realize", G_CALLBACK (name_by_tooltip), NULL);
  g_signal_connect (button, "clicked", add, NULL);
  return button;
}

static void
sb_access_page_init (SbAccessPage *self)
{
  GtkWidget *page = adw_preferences_page_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (sections); i++)
    {
      GtkWidget *list = sb_item_list_new (sections[i].kind->add_row,
                                          sections[i].empty != NULL ? _ (sections[i].empty) : NULL);
      AdwPreferencesGroup *group = ADW_PREFERENCES_GROUP (
          sb_group_new (_ (sections[i].title), _ (sections[i].description), list));

      self->lists[i] = list;
      g_object_set_data (G_OBJECT (list), "kind", (gpointer) sections[i].kind);
      adw_preferences_group_set_header_suffix (
          group, new_add_button (_ (sections[i].add_label), sections[i].add));
      adw_preferences_page_add (ADW_PREFERENCES_PAGE (page), group);
      sb_watch (GTK_WIDGET (self), sections[i].kind->topic, refresh);
    }

  adw_bin_set_child (ADW_BIN (self), page);
  sb_watch (GTK_WIDGET (self), "config", refresh);
  sb_watch (GTK_WIDGET (self), "tools", refresh);
  sb_watch_drives (GTK_WIDGET (self));
}

static void
sb_access_page_class_init (SbAccessPageClass *klass)
{
}
