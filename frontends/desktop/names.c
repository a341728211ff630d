/* SPDX-License-Identifier: MIT */

/* Names for screen readers, for the controls that GTK and libadwaita make inside their own widgets
 * and leave without one. */

#include "desktop/widgets.h"

static const char *
find_name (GtkWidget *widget)
{
  if (GTK_IS_SEARCH_ENTRY (widget) && gtk_widget_get_ancestor (widget, ADW_TYPE_PREFERENCES_WINDOW))
    return _ ("Search preferences");
  if (GTK_IS_BUTTON (widget) && gtk_widget_has_css_class (widget, "suggested-action") &&
      gtk_widget_has_css_class (widget, "circular") &&
      gtk_widget_get_ancestor (widget, ADW_TYPE_ENTRY_ROW) != NULL)
    return _ ("Apply");
  if (!GTK_IS_BUTTON (widget) || gtk_button_get_icon_name (GTK_BUTTON (widget)) == NULL)
    return NULL;

  if (gtk_widget_get_ancestor (widget, ADW_TYPE_PASSWORD_ENTRY_ROW) != NULL &&
      g_str_has_prefix (gtk_button_get_icon_name (GTK_BUTTON (widget)), "view-"))
    return _ ("Show or hide the text");
  if (g_str_equal (gtk_widget_get_css_name (gtk_widget_get_parent (widget)), "toast"))
    return _ ("Dismiss");
  return NULL;
}

static void
give_name (GtkWidget *widget, gboolean with_descendants)
{
  const char *name = find_name (widget);

  if (name != NULL)
    gtk_accessible_update_property (GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_PROPERTY_LABEL, name,
                                    -1);
  for (GtkWidget *child = gtk_widget_get_first_child (widget); with_descendants && child != NULL;
       child = gtk_widget_get_next_sibling (child))
    give_name (child, TRUE);
}

/* A screen reader is told of the preferences' search entry, although that is never realized. */
static gboolean
on_realized (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer user_data)
{
  GtkWidget *widget = g_value_get_object (&values[0]);

  give_name (widget, ADW_IS_PREFERENCES_WINDOW (widget));
  return TRUE;
}

void
sb_name_inner_controls (void)
{
  g_type_class_ref (GTK_TYPE_WIDGET);
  g_signal_add_emission_hook (g_signal_lookup ("realize", GTK_TYPE_WIDGET), 0, on_realized, NULL,
                              NULL);
}
