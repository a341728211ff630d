/* SPDX-License-Identifier: MIT */

#include "desktop/access/item-list.h"

#include "desktop/focus.h"

typedef struct
{
  SbRowFunc add_row;
  const char *empty;
  char *items;
  guint limit;
} Items;

static void
items_free (gpointer data)
{
  g_autofree Items *self = data;

  g_free (self->items);
}

static void fill (GtkWidget *list);

static void
show_more (gpointer list)
{
  Items *self = g_object_get_data (list, "items");
  int first = (int) self->limit;

  self->limit += SB_PAGE_ROWS;
  fill (list);
  gtk_widget_grab_focus (GTK_WIDGET (gtk_list_box_get_row_at_index (list, first)));
}

static void
fill (GtkWidget *list)
{
  const Items *self = g_object_get_data (G_OBJECT (list), "items");
  SbJsonIter iter = sb_json_iter (sb_json_of (self->items));
  SbJson item;

  sb_list_clear (list);
  for (guint i = 0; i < self->limit && sb_json_next (&iter, NULL, &item); i++)
    self->add_row (list, item);

  if (sb_list_is_empty (list))
    gtk_widget_add_css_class (sb_list_add (list, NULL, self->empty, NULL), "dim-label");
  else if (sb_json_next (&iter, NULL, &item))
    sb_row_add_action (sb_list_add (list, NULL, _ ("There are more"), NULL), _ ("Show More"),
                       show_more, list);
}

GtkWidget *
sb_item_list_new (SbRowFunc add_row, const char *empty)
{
  GtkWidget *list = sb_list_new ();
  Items self = { add_row, empty, NULL, SB_PAGE_ROWS };

  g_object_set_data_full (G_OBJECT (list), "items", g_memdup2 (&self, sizeof self), items_free);
  return list;
}

void
sb_item_list_set (GtkWidget *list, SbJson items)
{
  Items *self = g_object_get_data (G_OBJECT (list), "items");
  g_autoptr (GArray) focus = NULL;
  g_autofree char *former = self->items;

  self->items = sb_json_dup (items);
  if (g_strcmp0 (former, self->items) == 0)
    return;

  focus = sb_focus_save (list);
  fill (list);
  sb_focus_restore (list, focus);
}

GtkWidget *
sb_group_new (const char *title, const char *description, GtkWidget *child)
{
  GtkWidget *group = g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title", title != NULL ? title : "",
                                   "description", description, NULL);

  adw_preferences_group_add (ADW_PREFERENCES_GROUP (group), child);
  return group;
}

static void
free_name (gpointer name, GClosure *closure)
{
  g_free (name);
}

void
sb_row_add_link (GtkWidget *row, void (*show) (const char *name), const char *name)
{
  g_signal_connect_data (sb_row_add_button (row, "go-next-symbolic", _ ("Details"), NULL, NULL),
                         "clicked", G_CALLBACK (show), g_strdup (name), free_name,
                         G_CONNECT_SWAPPED);
}

GtkWidget *
sb_row_add_action (GtkWidget *row, const char *label, void (*on_click) (gpointer owner),
                   gpointer owner)
{
  GtkWidget *button = sb_row_add_button (row, NULL, label, NULL, NULL);

  g_signal_connect_swapped (button, "clicked", G_CALLBACK (on_click), owner);
  return button;
}

GtkSwitch *
sb_list_add_switch (GtkWidget *list, const char *title, const char *subtitle, gboolean is_on)
{
  GtkWidget *row = sb_list_add (list, NULL, title, subtitle);
  GtkWidget *toggle = sb_row_add_switch (row, is_on);

  adw_action_row_set_activatable_widget (ADW_ACTION_ROW (row), toggle);
  return GTK_SWITCH (toggle);
}

GtkWidget *
sb_list_add_warning (GtkWidget *list, const char *title, const char *subtitle)
{
  GtkWidget *row = sb_list_add (list, NULL, title, subtitle);
  GtkWidget *icon = gtk_image_new_from_icon_name ("dialog-warning-symbolic");

  gtk_widget_add_css_class (icon, "warning");
  adw_action_row_add_prefix (ADW_ACTION_ROW (row), icon);
  return row;
}
