/* SPDX-License-Identifier: MIT */

#include "desktop/focus.h"

/* A place is the index of a child, then that of one of its children, and so on. */
GArray *
sb_focus_save (GtkWidget *container)
{
  GtkRoot *root = gtk_widget_get_root (container);
  GtkWidget *widget = root != NULL ? gtk_root_get_focus (root) : NULL;
  GArray *place;

  if (widget == NULL || !gtk_widget_is_ancestor (widget, container))
    return NULL;

  place = g_array_new (FALSE, FALSE, sizeof (guint));
  for (; widget != container; widget = gtk_widget_get_parent (widget))
    {
      guint index = 0;

      for (GtkWidget *before = widget; (before = gtk_widget_get_prev_sibling (before)) != NULL;)
        index++;
      g_array_prepend_val (place, index);
    }

  /* Or GTK would move it on by itself, after the next frame. */
  gtk_root_set_focus (root, NULL);
  return place;
}

void
sb_focus_restore (GtkWidget *container, GArray *place)
{
  GtkWidget *widget = container;

  if (place == NULL)
    return;

  for (guint i = 0; i < place->len && gtk_widget_get_first_child (widget) != NULL; i++)
    {
      widget = gtk_widget_get_first_child (widget);
      for (guint n = g_array_index (place, guint, i);
           n > 0 && gtk_widget_get_next_sibling (widget) != NULL; n--)
        widget = gtk_widget_get_next_sibling (widget);
    }

  while (widget != container && !gtk_widget_grab_focus (widget))
    widget = gtk_widget_get_parent (widget);
}
