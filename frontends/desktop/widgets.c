/* SPDX-License-Identifier: MIT */

#include "desktop/widgets.h"

#include "base/words/errors.h"

#define MAX_ROW_CHARS 2000
#define MAX_DETAILS_CHARS 4000
#define DETAILS_HEIGHT 140
#define MAX_ERROR_LINES 8

char *
sb_shorten (const char *text, glong max_chars)
{
  if (text == NULL || g_utf8_strlen (text, -1) <= max_chars)
    return g_strdup (text != NULL ? text : "");
  return g_strdup_printf ("%.*s…", (int) (g_utf8_offset_to_pointer (text, max_chars) - text), text);
}

/* GTK 4.8 warns of a label that is narrower than the mark it would be broken with. */
static char *
fit_to_row (const char *text)
{
  return text != NULL && g_utf8_strlen (text, 8) == 1
             ? g_strconcat (text, "\u00a0\u00a0\u00a0", NULL)
             : sb_shorten (text, MAX_ROW_CHARS);
}

void
sb_row_set_texts (gpointer row, const char *title, const char *subtitle)
{
  g_autofree char *first = fit_to_row (title);
  g_autofree char *second = fit_to_row (subtitle);

  adw_preferences_row_set_title (row, first);
  adw_action_row_set_subtitle (row, second);
}

GtkWidget *
sb_list_new (void)
{
  GtkWidget *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);

  gtk_widget_add_css_class (list, "boxed-list");
  return list;
}

GtkWidget *
sb_list_add (GtkWidget *list, const char *icon, const char *title, const char *subtitle)
{
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, NULL);

  sb_row_set_texts (row, title, subtitle);
  if (icon != NULL)
    adw_action_row_add_prefix (ADW_ACTION_ROW (row), gtk_image_new_from_icon_name (icon));
  gtk_list_box_append (GTK_LIST_BOX (list), row);
  return row;
}

void
sb_list_clear (GtkWidget *list)
{
  while (!sb_list_is_empty (list))
    gtk_list_box_remove (GTK_LIST_BOX (list), gtk_widget_get_first_child (list));
}

gboolean
sb_list_is_empty (GtkWidget *list)
{
  return gtk_widget_get_first_child (list) == NULL;
}

void
sb_name_button (GtkWidget *button, const char *verb, const char *subject)
{
  g_autofree char *name = g_strdup_printf ("%s: %s", verb, subject);

  gtk_accessible_reset_relation (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_RELATION_LABELLED_BY);
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

GtkWidget *
sb_row_add_button (GtkWidget *row, const char *icon, const char *label, const char *action,
                   const char *target)
{
  GtkWidget *button =
      icon != NULL ? gtk_button_new_from_icon_name (icon) : gtk_button_new_with_label (label);

  gtk_widget_set_valign (button, GTK_ALIGN_CENTER);
  if (icon != NULL)
    {
      gtk_widget_set_tooltip_text (button, label);
      gtk_widget_add_css_class (button, "flat");
    }
  if (target != NULL)
    gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "s", target);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), action);

  adw_action_row_add_suffix (ADW_ACTION_ROW (row), button);
  if (g_strcmp0 (icon, "go-next-symbolic") == 0)
    adw_action_row_set_activatable_widget (ADW_ACTION_ROW (row), button);
  sb_name_button (button, label, adw_preferences_row_get_title (ADW_PREFERENCES_ROW (row)));
  return button;
}

GtkWidget *
sb_row_add_switch (GtkWidget *row, gboolean is_on)
{
  GtkWidget *toggle =
      g_object_new (GTK_TYPE_SWITCH, "active", is_on, "valign", GTK_ALIGN_CENTER, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (toggle), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  adw_preferences_row_get_title (ADW_PREFERENCES_ROW (row)), -1);
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), toggle);
  return toggle;
}

/* GTK 4.8 would let Tab into the child of one that is closed, which is in no window. */
GtkWidget *
sb_expander_new (const char *title, GtkWidget *child)
{
  GtkWidget *expander = g_object_new (GTK_TYPE_EXPANDER, "label", title, "child", child, NULL);

  g_object_bind_property (expander, "expanded", child, "can-focus", G_BINDING_SYNC_CREATE);
  gtk_accessible_update_property (GTK_ACCESSIBLE (expander), GTK_ACCESSIBLE_PROPERTY_LABEL, title,
                                  -1);
  return expander;
}

GtkWidget *
sb_label_new (const char *text, const char *style)
{
  g_auto (GStrv) classes = g_strsplit (style, " ", -1);

  return g_object_new (GTK_TYPE_LABEL, "label", text, "wrap", TRUE, "wrap-mode",
                       PANGO_WRAP_WORD_CHAR, "xalign", 0.0, "css-classes", classes, NULL);
}

GtkWindow *
sb_find_main_window (void)
{
  for (GList *link = gtk_application_get_windows (GTK_APPLICATION (g_application_get_default ()));
       link != NULL; link = link->next)
    if (GTK_IS_APPLICATION_WINDOW (link->data))
      return link->data;
  return NULL;
}

static GtkWindow *
find_window (gpointer owner)
{
  GtkRoot *root = GTK_IS_WIDGET (owner) ? gtk_widget_get_root (owner) : NULL;

  return root != NULL && gtk_widget_get_visible (GTK_WIDGET (root)) ? GTK_WINDOW (root)
                                                                    : sb_find_main_window ();
}

GtkWidget *
sb_details_new (const char *text)
{
  g_autofree char *start = sb_shorten (text, MAX_DETAILS_CHARS);
  GtkWidget *label = sb_label_new (start, "caption");
  GtkWidget *scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", label, "hscrollbar-policy",
                                      GTK_POLICY_NEVER, "propagate-natural-height", TRUE,
                                      "max-content-height", DETAILS_HEIGHT, "margin-top", 6, NULL);

  g_object_set (label, "selectable", TRUE, "yalign", 0.0, NULL);
  return sb_expander_new (_ ("Details"), scroller);
}

static gboolean
has_details (const GError *error)
{
  return error->domain != SB_WORDED_ERROR && error->domain != 0 && *error->message != '\0';
}

void
sb_bin_show_error (AdwBin *bin, const GError *error)
{
  g_autofree char *text = sb_word_error (error);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 3);

  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_LABEL, "label", text, "wrap", TRUE, "wrap-mode",
                                PANGO_WRAP_WORD_CHAR, "xalign", 0.0, "lines", MAX_ERROR_LINES,
                                "ellipsize", PANGO_ELLIPSIZE_END, NULL));
  if (has_details (error))
    gtk_box_append (GTK_BOX (box), sb_details_new (error->message));
  adw_bin_set_child (bin, box);
}

/* Pages that refresh together can fail for one reason, such as a mistake in the configuration. */
void
sb_show_error (gpointer owner, const GError *error)
{
  static SbAlert *dialog;
  g_autofree char *body = sb_word_error (error);
  GtkWindow *window = find_window (owner);

  if (window == NULL || (dialog != NULL && g_str_equal (sb_alert_get_body (dialog), body)))
    return;

  g_set_weak_pointer (&dialog, g_object_new (SB_TYPE_ALERT, "heading", _ ("That Did Not Work"),
                                             "body", body, "default-response", "close", NULL));
  if (has_details (error))
    g_object_set (dialog, "extra-child", sb_details_new (error->message), NULL);
  sb_alert_add_response (dialog, "close", _ ("_Close"));
  sb_alert_present (dialog, window);
}

void
sb_toast (const char *text)
{
  g_autofree char *markup = g_markup_escape_text (text, -1);

  if (sb_find_main_window () != NULL)
    gtk_widget_activate_action (GTK_WIDGET (sb_find_main_window ()), "win.show-toast", "s", markup);
}

static void
on_confirmed (gpointer owner, const char *response, GObject *dialog)
{
  SbConfirmFunc on_yes = g_object_get_data (dialog, "on-yes");

  on_yes (owner, g_object_get_data (dialog, "data"));
}

SbAlert *
sb_ask_first (gpointer owner, const char *heading, const char *body, const char *verb,
              SbConfirmFunc on_yes, const char *data)
{
  SbAlert *dialog = g_object_new (SB_TYPE_ALERT, "heading", heading, "body", body,
                                  "default-response", "cancel", NULL);

  sb_alert_add_response (dialog, "cancel", _ ("_Cancel"));
  sb_alert_add_response (dialog, "yes", verb);
  sb_alert_set_response_appearance (dialog, "yes", ADW_RESPONSE_DESTRUCTIVE);
  g_object_set_data (G_OBJECT (dialog), "on-yes", on_yes);
  g_object_set_data_full (G_OBJECT (dialog), "data", g_strdup (data), g_free);
  g_signal_connect_object (dialog, "response::yes", G_CALLBACK (on_confirmed), owner,
                           G_CONNECT_SWAPPED);
  sb_alert_present (dialog, find_window (owner));
  return dialog;
}

static void
on_files_chosen (gpointer owner, int response, GtkFileChooser *chooser)
{
  SbPathsFunc on_chosen = g_object_get_data (G_OBJECT (chooser), "on-chosen");
  g_autoptr (GListModel) files = gtk_file_chooser_get_files (chooser);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (0, g_free, TRUE);

  for (guint i = 0; response == GTK_RESPONSE_ACCEPT && i < g_list_model_get_n_items (files); i++)
    {
      g_autoptr (GFile) file = g_list_model_get_item (files, i);

      if (g_file_peek_path (file) != NULL)
        g_ptr_array_add (paths, g_file_get_path (file));
    }

  if (paths->len > 0)
    on_chosen (owner, (const char *const *) paths->pdata);
}

void
sb_choose_files (gpointer owner, const char *title, GtkFileChooserAction action, gboolean several,
                 SbPathsFunc on_chosen)
{
  GtkFileChooserNative *chooser =
      gtk_file_chooser_native_new (title, find_window (owner), action, _ ("_Select"), NULL);

  gtk_file_chooser_set_select_multiple (GTK_FILE_CHOOSER (chooser), several);
  g_object_set_data (G_OBJECT (chooser), "on-chosen", on_chosen);
  g_signal_connect_object (chooser, "response", G_CALLBACK (on_files_chosen), owner,
                           G_CONNECT_SWAPPED);
  g_signal_connect (chooser, "response", G_CALLBACK (g_object_unref), NULL);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (chooser), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

/* Only a folder: a file that a tool wrote could be anything, and opening it might run it. */
void
sb_open_folder (gpointer owner, const char *path)
{
  g_autofree char *uri = g_filename_to_uri (path, NULL, NULL);

  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    gtk_show_uri (find_window (owner), uri, GDK_CURRENT_TIME);
  else
    sb_toast (_ ("The folder is no longer there"));
}
