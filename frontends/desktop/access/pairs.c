/* SPDX-License-Identifier: MIT */

#include "desktop/access/pairs.h"

#define SPACING 12

/* A box of lists, each with a name and a value, and then of the buttons. */
GtkWidget *
sb_pairs_new (void)
{
  GtkWidget *pairs = gtk_box_new (GTK_ORIENTATION_VERTICAL, SPACING);

  gtk_box_append (GTK_BOX (pairs), g_object_new (GTK_TYPE_BOX, "spacing", SPACING, "halign",
                                                 GTK_ALIGN_CENTER, NULL));
  return pairs;
}

static void
add_pair (GtkWidget *button, gpointer is_secret)
{
  GtkWidget *buttons = gtk_widget_get_parent (button);
  GtkWidget *list = sb_list_new ();
  GtkWidget *name = sb_entry_row_add (list, _ ("Name"), NULL);

  if (is_secret != NULL)
    sb_entry_row_add_secret (list, _ ("Secret Value"));
  else
    sb_entry_row_add (list, _ ("Value"), NULL);
  gtk_box_insert_child_after (GTK_BOX (gtk_widget_get_parent (buttons)), list,
                              gtk_widget_get_prev_sibling (buttons));
  gtk_widget_grab_focus (name);
}

void
sb_pairs_offer (GtkWidget *pairs, const char *label, gboolean is_secret)
{
  GtkWidget *button = gtk_button_new_with_label (label);

  g_signal_connect (button, "clicked", G_CALLBACK (add_pair), GINT_TO_POINTER (is_secret));
  gtk_box_append (GTK_BOX (gtk_widget_get_last_child (pairs)), button);
}

static gboolean
read_pair (GtkWidget *list, GHashTable *table, GPtrArray *secrets)
{
  GtkWidget *name_field = gtk_widget_get_first_child (list);
  GtkWidget *value_field = gtk_widget_get_last_child (list);
  g_autofree char *name = sb_entry_row_read (name_field);
  g_autofree char *value = sb_entry_row_read (value_field);

  if (name == NULL && value == NULL)
    return TRUE;
  if (name == NULL || value == NULL)
    return sb_entry_row_refuse (name == NULL ? name_field : value_field,
                                _ ("Fill in both the name and the value, or leave both empty."));

  if (secrets != NULL && ADW_IS_PASSWORD_ENTRY_ROW (value_field))
    g_ptr_array_add (secrets, g_strdup (name));
  g_hash_table_replace (table, g_steal_pointer (&name), g_steal_pointer (&value));
  return TRUE;
}

gboolean
sb_pairs_read (GtkWidget *pairs, GHashTable *table, GPtrArray *secrets)
{
  for (GtkWidget *list = gtk_widget_get_first_child (pairs); GTK_IS_LIST_BOX (list);
       list = gtk_widget_get_next_sibling (list))
    if (!read_pair (list, table, secrets))
      return FALSE;

  return TRUE;
}
