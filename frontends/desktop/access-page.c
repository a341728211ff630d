/* SPDX-License-Identifier: MIT */

#include <errno.h>

#include "common/files.h"
#include "desktop/pages.h"

struct _SbAccessPage
{
  AdwBin parent_instance;
  AdwActionRow *folder_row;
  AdwActionRow *usage_row;
  GtkLevelBar *usage;
  GtkWidget *drop_area;
  GtkWidget *shares;
};

G_DEFINE_FINAL_TYPE (SbAccessPage, sb_access_page, ADW_TYPE_BIN)

static void
on_usage (gpointer owner, SbJson result)
{
  SbAccessPage *self = owner;
  gint64 used = sb_json_to_int (sb_json_get (result, "usedBytes"), 0);
  gint64 quota = sb_json_to_int (sb_json_get (result, "quotaBytes"), 1);
  g_autofree char *path = sb_json_get_string (result, "path");
  g_autofree char *part = g_format_size_full (used, G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *whole = g_format_size_full (quota, G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *text = g_strdup_printf (_ ("%s of %s"), part, whole);
  SbJson key, value;

  adw_action_row_set_subtitle (self->folder_row, path);
  adw_action_row_set_subtitle (self->usage_row, text);
  gtk_level_bar_set_value (self->usage, MIN (1, (double) used / (double) quota));

  sb_list_clear (self->shares);
  for (SbJsonIter iter = sb_json_iter (sb_json_get (result, "shares"));
       sb_json_next (&iter, &key, &value);)
    {
      g_autofree char *name = sb_json_to_string (key);
      g_autofree char *folder = sb_json_to_string (value);
      g_autofree char *title = g_strconcat ("/Shared/", name, NULL);
      g_autofree char *writable = sb_json_contains (sb_json_get (result, "writableShares"), name)
                                      ? g_strdup_printf (_ ("%s, which tools may change"), folder)
                                      : NULL;

      sb_row_add_button (sb_list_add (self->shares, "folder-symbolic", title,
                                      writable != NULL ? writable : folder),
                         "list-remove-symbolic", _ ("Stop Sharing"), "page.unshare", name);
    }
  gtk_widget_set_visible (self->shares, !sb_list_is_empty (self->shares));
}

static void
refresh (gpointer owner)
{
  sb_call (owner, "files.usage", NULL, on_usage);
}

typedef struct
{
  char *source;
  gboolean overwrites;
  GPtrArray *skipped;
} Copy;

static void
copy_free (gpointer data)
{
  g_autofree Copy *copy = data;

  g_ptr_array_unref (copy->skipped);
  g_free (copy->source);
}

static gboolean
put (SbClient *client, gpointer data, GError **error)
{
  Copy *copy = data;
  g_autofree char *path = sb_client_put (client, copy->source, "/Documents/", copy->overwrites,
                                         copy->skipped, NULL, error);

  return path != NULL;
}

static void
put_in_thread (GTask *task, gpointer source, gpointer copy, GCancellable *cancellable)
{
  GError *error = NULL;

  if (sb_client_use_in_thread (put, copy, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void start_copy (gpointer owner, const char *source, gboolean overwrites);

static void
replace (gpointer owner, const char *source)
{
  start_copy (owner, source, TRUE);
}

static void
on_copied (GObject *owner, GAsyncResult *result, gpointer user_data)
{
  const Copy *copy = g_task_get_task_data (G_TASK (result));
  g_autofree char *name = g_filename_display_basename (copy->source);
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;

  g_application_release (g_application_get_default ());
  if (g_task_propagate_boolean (G_TASK (result), &error))
    {
      text = g_strdup_printf (
          copy->skipped->len > 0 ? _ ("Added %s, without its links") : _ ("Added %s"), name);
      sb_toast (text);
      refresh (owner);
    }
  else if (g_error_matches (error, SB_ERRNO, EEXIST))
    {
      text = g_strdup_printf (_ ("Replace %s?"), name);
      sb_ask_first (owner, text, error->message, _ ("_Replace"), replace, copy->source);
    }
  else
    sb_show_error (owner, error);
}

static void
start_copy (gpointer owner, const char *source, gboolean overwrites)
{
  g_autoptr (GTask) task = g_task_new (owner, NULL, on_copied, NULL);
  Copy copy = { g_strdup (source), overwrites, g_ptr_array_new_with_free_func (g_free) };

  g_application_hold (g_application_get_default ());
  g_task_set_task_data (task, g_memdup2 (&copy, sizeof copy), copy_free);
  g_task_run_in_thread (task, put_in_thread);
}

static void
add_files (gpointer owner, const char *const *paths)
{
  for (; *paths != NULL; paths++)
    start_copy (owner, *paths, FALSE);
}

static gboolean
on_drop (SbAccessPage *self, const GValue *value)
{
  for (GSList *link = g_value_get_boxed (value); link != NULL; link = link->next)
    if (g_file_peek_path (link->data) != NULL)
      start_copy (self, g_file_peek_path (link->data), FALSE);
  return TRUE;
}

static void
share (gpointer owner, const char *const *paths)
{
  g_autofree char *name = g_filename_display_basename (paths[0]);

  sb_call (owner, "files.share",
           sb_json_object ("name", name + (name[0] == '.'), "folder", paths[0], NULL), NULL);
}

static void
on_action (GtkWidget *widget, const char *action, GVariant *name)
{
  if (g_str_equal (action, "page.open"))
    sb_open_folder (widget, adw_action_row_get_subtitle (SB_ACCESS_PAGE (widget)->folder_row));
  else if (g_str_equal (action, "page.add"))
    sb_choose_files (widget, _ ("Add Files"), GTK_FILE_CHOOSER_ACTION_OPEN, TRUE, add_files);
  else if (g_str_equal (action, "page.share"))
    sb_choose_files (widget, _ ("Share a Folder"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, FALSE,
                     share);
  else
    sb_call (widget, "files.share",
             sb_json_object ("name", g_variant_get_string (name, NULL), NULL), NULL);
}

static void
sb_access_page_init (SbAccessPage *self)
{
  GtkDropTarget *target = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_swapped (target, "drop", G_CALLBACK (on_drop), self);
  gtk_widget_add_controller (self->drop_area, GTK_EVENT_CONTROLLER (target));
  gtk_level_bar_remove_offset_value (self->usage, GTK_LEVEL_BAR_OFFSET_LOW);
  sb_watch (GTK_WIDGET (self), "files", refresh);
  sb_watch (GTK_WIDGET (self), "config", refresh);
}

static void
sb_access_page_class_init (SbAccessPageClass *klass)
{
  GtkWidgetClass *widget = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget, SB_UI ("access-page"));
  gtk_widget_class_bind_template_child (widget, SbAccessPage, folder_row);
  gtk_widget_class_bind_template_child (widget, SbAccessPage, usage_row);
  gtk_widget_class_bind_template_child (widget, SbAccessPage, usage);
  gtk_widget_class_bind_template_child (widget, SbAccessPage, drop_area);
  gtk_widget_class_bind_template_child (widget, SbAccessPage, shares);
  gtk_widget_class_install_action (widget, "page.open", NULL, on_action);
  gtk_widget_class_install_action (widget, "page.add", NULL, on_action);
  gtk_widget_class_install_action (widget, "page.share", NULL, on_action);
  gtk_widget_class_install_action (widget, "page.unshare", "s", on_action);
}
