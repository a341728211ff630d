/* SPDX-License-Identifier: MIT */

#include "desktop/entry-row.h"

#include <string.h>

#include "base/hosts.h"
#include "base/words/errors.h"
#include "desktop/forms/field.h"

static GtkWidget *
add (GtkWidget *parent, GType type, const char *title)
{
  GtkWidget *field = g_object_new (type, "use-markup", FALSE, NULL);
  GtkEditable *text = gtk_editable_get_delegate (GTK_EDITABLE (field));

  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (field), title);
  gtk_accessible_update_property (GTK_ACCESSIBLE (text), GTK_ACCESSIBLE_PROPERTY_LABEL, title, -1);
  sb_row_submit_on_enter (field);
  if (!ADW_IS_EXPANDER_ROW (parent))
    {
      gtk_list_box_append (GTK_LIST_BOX (parent), field);
      return field;
    }

  /* A screen reader would otherwise find it in a closed expander. */
  g_object_bind_property (parent, "expanded", field, "visible", G_BINDING_SYNC_CREATE);
  adw_expander_row_add_row (ADW_EXPANDER_ROW (parent), field);
  return field;
}

GtkWidget *
sb_entry_row_add (GtkWidget *parent, const char *title, const char *text)
{
  GtkWidget *field = add (parent, ADW_TYPE_ENTRY_ROW, title);

  gtk_editable_set_text (GTK_EDITABLE (field), text != NULL ? text : "");
  return field;
}

GtkWidget *
sb_entry_row_add_secret (GtkWidget *parent, const char *title)
{
  return add (parent, ADW_TYPE_PASSWORD_ENTRY_ROW, title);
}

GtkWidget *
sb_entry_row_add_expander (GtkWidget *list, const char *title)
{
  GtkWidget *row = g_object_new (ADW_TYPE_EXPANDER_ROW, "title", title, NULL);

  gtk_list_box_append (GTK_LIST_BOX (list), row);
  return row;
}

void
sb_entry_row_start_at (GtkWidget *field, GtkWidget *next)
{
  if (*gtk_editable_get_text (GTK_EDITABLE (field)) == '\0')
    gtk_widget_grab_focus (field);
  else
    gtk_widget_child_focus (next, GTK_DIR_TAB_FORWARD);
}

char *
sb_entry_row_read (GtkWidget *field)
{
  g_autofree char *text = g_strdup (gtk_editable_get_text (GTK_EDITABLE (field)));

  if (!ADW_IS_PASSWORD_ENTRY_ROW (field))
    g_strstrip (text);
  return *text != '\0' ? g_steal_pointer (&text) : NULL;
}

gboolean
sb_entry_row_refuse (GtkWidget *field, const char *problem)
{
  g_autoptr (GError) error = g_error_new_literal (SB_WORDED_ERROR, 0, problem);
  GtkWidget *expander = gtk_widget_get_ancestor (field, ADW_TYPE_EXPANDER_ROW);

  if (expander != NULL)
    adw_expander_row_set_expanded (ADW_EXPANDER_ROW (expander), TRUE);
  sb_dialog_fail (gtk_widget_get_root (field), error);
  gtk_widget_grab_focus (field);
  return FALSE;
}

char *
sb_entry_row_require (GtkWidget *field)
{
  g_autofree char *problem = g_strdup_printf (
      _ ("Fill in “%s”."), adw_preferences_row_get_title (ADW_PREFERENCES_ROW (field)));
  char *text = sb_entry_row_read (field);

  if (text == NULL)
    sb_entry_row_refuse (field, problem);
  return text;
}

static char *
add_scheme (const char *address)
{
  return g_strconcat (strstr (address, "://") == NULL ? "https://" : "", address, NULL);
}

char *
sb_entry_row_read_address (GtkWidget *field)
{
  g_autofree char *text = sb_entry_row_require (field);

  return text != NULL ? add_scheme (text) : NULL;
}

static char *
read_site (const char *word)
{
  g_autofree char *address = add_scheme (word);
  char *site = strstr (address, "://") + strlen ("://");

  site[strcspn (site, "/?#")] = '\0';
  return sb_host_pattern_normalize (site, NULL);
}

/* "*" and "*.com" would be anyone's. */
static gboolean
check_site (GtkWidget *field, const char *word, const char *pattern)
{
  g_autofree char *shown = sb_shorten (word, 100);
  g_autofree char *problem = g_strdup_printf (
      _ ("“%s” is not the address of one site. Enter one such as example.com."), shown);

  return (pattern != NULL &&
          (pattern[0] != '*' || strchr (pattern, '.') != strrchr (pattern, '.'))) ||
         sb_entry_row_refuse (field, problem);
}

GStrv
sb_entry_row_read_sites (GtkWidget *field)
{
  g_autofree char *text = sb_entry_row_require (field);
  g_auto (GStrv) words = g_regex_split_simple ("[\\s,;、]+", text != NULL ? text : "", 0, 0);
  g_autoptr (GStrvBuilder) sites = g_strv_builder_new ();

  for (char **word = words; *word != NULL; word++)
    {
      g_autofree char *pattern = read_site (*word);

      if (**word == '\0' && word != words)
        continue;
      if (!check_site (field, *word, pattern))
        return NULL;
      g_strv_builder_add (sites, pattern);
    }

  return text != NULL ? g_strv_builder_end (sites) : NULL;
}

void
sb_entry_row_write (GtkWidget *field, GString *out, const char *key)
{
  g_autofree char *text = sb_entry_row_read (field);

  sb_json_add_string (out, key, text);
}

gboolean
sb_entry_row_write_port (GtkWidget *field, GString *out, const char *key)
{
  g_autofree char *text = sb_entry_row_read (field);
  guint64 port;

  if (text == NULL)
    return TRUE;
  if (!g_ascii_string_to_unsigned (text, 10, 1, G_MAXUINT16, &port, NULL))
    return sb_entry_row_refuse (field, _ ("A port is a number from 1 to 65535."));

  sb_json_add_int (out, key, (gint64) port);
  return TRUE;
}

GtkWidget *
sb_tabs_new (void)
{
  GtkWidget *tabs = gtk_box_new (GTK_ORIENTATION_VERTICAL, 18);
  GtkWidget *buttons = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);

  gtk_widget_add_css_class (buttons, "linked");
  gtk_box_append (GTK_BOX (tabs), buttons);
  return tabs;
}

void
sb_tabs_add (GtkWidget *tabs, const char *label, GtkWidget *content)
{
  GtkWidget *buttons = gtk_widget_get_first_child (tabs);
  GtkWidget *first = gtk_widget_get_first_child (buttons);
  GtkWidget *button = g_object_new (GTK_TYPE_TOGGLE_BUTTON, "label", label, "use-underline", TRUE,
                                    "group", first, "active", first == NULL, NULL);

  gtk_widget_set_hexpand (button, TRUE);
  g_object_bind_property (button, "active", content, "visible", G_BINDING_SYNC_CREATE);
  gtk_box_append (GTK_BOX (buttons), button);
  gtk_box_append (GTK_BOX (tabs), content);
}

int
sb_tabs_get_chosen (GtkWidget *tabs)
{
  GtkWidget *button = gtk_widget_get_first_child (gtk_widget_get_first_child (tabs));
  int index = 0;

  for (; !gtk_toggle_button_get_active (GTK_TOGGLE_BUTTON (button)); index++)
    button = gtk_widget_get_next_sibling (button);
  return index;
}
