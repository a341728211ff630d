/* SPDX-License-Identifier: MIT */

#include <errno.h>

#include "common/files.h"
#include "desktop/access/access.h"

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
      sb_watch_poke (GTK_WIDGET (owner));
    }
  else if (g_error_matches (error, SB_ERRNO, EEXIST))
    {
      text = g_strdup_printf (_ ("Replace %s?"), name);
      sb_ask_first (
          owner, text,
          _ ("Documents already has something of that name. You can undo the replacement in Activity."),
          _ ("_Replace"), replace, copy->source);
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
on_drop (GtkWidget *page, const GValue *value)
{
  for (GSList *link = g_value_get_boxed (value); link != NULL; link = link->next)
    if (g_file_peek_path (link->data) != NULL)
      start_copy (page, g_file_peek_path (link->data), FALSE);
  return TRUE;
}

static void
choose (GtkWidget *page)
{
  sb_choose_files (page, _ ("Add Files"), GTK_FILE_CHOOSER_ACTION_OPEN, TRUE, add_files);
}

GtkWidget *
sb_file_drop_new (GtkWidget *page)
{
  GtkDropTarget *target = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
  GtkWidget *area = gtk_box_new (GTK_ORIENTATION_VERTICAL, 12);
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "label", _ ("Drop files here to copy them into Documents"),
                    "wrap", TRUE, "justify", GTK_JUSTIFY_CENTER, NULL);
  GtkWidget *button = gtk_button_new_with_mnemonic (_ ("A_dd Files…"));

  gtk_widget_set_halign (button, GTK_ALIGN_CENTER);
  gtk_widget_add_css_class (button, "pill");
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (choose), page);
  g_signal_connect_swapped (target, "drop", G_CALLBACK (on_drop), page);

  gtk_widget_add_css_class (area, "drop-area");
  gtk_widget_add_controller (area, GTK_EVENT_CONTROLLER (target));
  gtk_box_append (GTK_BOX (area), label);
  gtk_box_append (GTK_BOX (area), button);
  return area;
}
