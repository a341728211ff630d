/* SPDX-License-Identifier: MIT */

/* Sunaba's own folder, which has the empty name, and those that the user shares. */

#include <gio/gunixmounts.h>

#include "desktop/access/access.h"
#include "desktop/entry-row.h"
#include "desktop/window.h"

#define USAGE_BAR_WIDTH 100

void
sb_watch_drives (GtkWidget *widget)
{
  static GUnixMountMonitor *monitor;

  if (monitor == NULL)
    monitor = g_unix_mount_monitor_get ();
  g_signal_connect_object (monitor, "mounts-changed", G_CALLBACK (sb_watch_poke), widget,
                           G_CONNECT_SWAPPED);
}

static void
write_share (GString *out, SbJson usage, SbJson key, SbJson folder)
{
  g_autofree char *name = sb_json_to_string (key);

  sb_json_open (out, NULL, '{');
  sb_json_add (out, "name", key);
  sb_json_add (out, "path", folder);
  sb_json_add_boolean (out, "isWritable",
                       sb_json_contains (sb_json_get (usage, "writableShares"), name));
  sb_json_add_boolean (out, "isMissing",
                       sb_json_contains (sb_json_get (usage, "missingShares"), name));
  sb_json_close (out, '}');
}

static char *
list_folders (SbJson usage)
{
  GString *out = sb_json_new ('[');
  SbJson key, folder;

  sb_json_open (out, NULL, '{');
  sb_json_add_string (out, "name", "");
  sb_json_add_members (out, usage);
  sb_json_close (out, '}');
  for (SbJsonIter iter = sb_json_iter (sb_json_get (usage, "shares"));
       sb_json_next (&iter, &key, &folder);)
    write_share (out, usage, key, folder);
  return sb_json_end (out);
}

static gint64
get_bytes (SbJson usage, const char *key)
{
  return sb_json_to_int (sb_json_get (usage, key), 0);
}

static char *
word_usage (SbJson usage)
{
  g_autofree char *part =
      g_format_size_full (get_bytes (usage, "usedBytes"), G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *whole =
      g_format_size_full (get_bytes (usage, "quotaBytes"), G_FORMAT_SIZE_IEC_UNITS);

  return g_strdup_printf (_ ("%s of %s used"), part, whole);
}

static void
show_folder (const char *name)
{
  SbDetail *page =
      sb_detail_show (&sb_folders, name, *name != '\0' ? name : _ ("Sunaba’s Own Folder"));

  if (*name == '\0')
    sb_detail_keep (page, sb_file_drop_new (GTK_WIDGET (page)));
  else
    sb_watch_drives (GTK_WIDGET (page));
}

static void
add_row (GtkWidget *list, SbJson folder)
{
  g_autofree char *name = sb_json_get_string (folder, "name");
  g_autofree char *usage = word_usage (folder);
  GtkWidget *row;

  if (*name == '\0')
    row = sb_list_add (list, "user-home-symbolic", _ ("Sunaba’s Own Folder"), usage);
  else if (sb_json_is_true (sb_json_get (folder, "isMissing")))
    row = sb_list_add_warning (list, name, _ ("It has gone, or its drive is unplugged"));
  else
    row = sb_list_add (list, "folder-symbolic", name,
                       sb_json_is_true (sb_json_get (folder, "isWritable"))
                           ? _ ("Tools can read and change it")
                           : _ ("Tools can only read it"));
  sb_row_add_link (row, show_folder, name);
}

static void
open_folder (gpointer page)
{
  g_autofree char *path = sb_json_get_string (sb_detail_get_item (page), "path");

  sb_open_folder (page, path);
}

static GtkWidget *
add_location (GtkWidget *list, const char *path)
{
  return sb_list_add (list, "folder-symbolic", _ ("Location"), path);
}

static void
add_usage (GtkWidget *list, SbJson usage)
{
  g_autofree char *text = word_usage (usage);
  double share =
      (double) get_bytes (usage, "usedBytes") / (double) MAX (1, get_bytes (usage, "quotaBytes"));
  GtkLevelBar *bar = g_object_new (GTK_TYPE_LEVEL_BAR, "value", MIN (1.0, share), "valign",
                                   GTK_ALIGN_CENTER, "width-request", USAGE_BAR_WIDTH, NULL);

  gtk_level_bar_remove_offset_value (bar, GTK_LEVEL_BAR_OFFSET_LOW);
  gtk_accessible_update_property (GTK_ACCESSIBLE (bar), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Space Used"), -1);
  adw_action_row_add_suffix (
      ADW_ACTION_ROW (sb_list_add (list, "drive-harddisk-symbolic", _ ("Space Used"), text)),
      GTK_WIDGET (bar));
}

static GtkSwitch *
add_write_switch (GtkWidget *list, gboolean is_on)
{
  return sb_list_add_switch (
      list, _ ("Let Tools Change It"),
      _ ("They can then add, change, move and remove files. You can undo each change in Activity"),
      is_on);
}

static char *
write_sharing (const char *name, const char *path, GtkSwitch *writes)
{
  GString *params = sb_json_new ('{');

  sb_json_add_string (params, "name", name);
  sb_json_add_string (params, "folder", path);
  sb_json_add_boolean (params, "write", gtk_switch_get_active (writes));
  sb_json_add_string (params, "searchPath", g_getenv ("PATH"));
  return sb_json_end (params);
}

static void
on_switched (GtkSwitch *writes, GParamSpec *property, gpointer page)
{
  g_autofree char *path = sb_json_get_string (sb_detail_get_item (page), "path");

  sb_detail_call (page, "files.share", write_sharing (sb_detail_get_name (page), path, writes));
}

static void
unshare_folder (gpointer page, const char *name)
{
  sb_detail_call (page, "files.share", sb_json_object ("name", name, NULL));
}

static void
ask_to_unshare (gpointer page)
{
  g_autofree char *heading = g_strdup_printf (_ ("Stop Sharing %s?"), sb_detail_get_name (page));

  sb_ask_first (
      page, heading,
      _ ("The files stay where they are, but tools no longer see them. What tools have changed there can be undone only while it is shared."),
      _ ("_Stop Sharing"), unshare_folder, sb_detail_get_name (page));
}

static void
fill (SbDetail *page, SbJson folder)
{
  gboolean is_own = *sb_detail_get_name (page) == '\0';
  gboolean is_missing = sb_json_is_true (sb_json_get (folder, "isMissing"));
  g_autofree char *path = sb_json_get_string (folder, "path");
  GtkWidget *list = sb_detail_add_list (
      page, NULL,
      is_own ? _ ("Tools that work with files can read and change everything here")
             : _ ("Tools that work with files can read everything here"));
  GtkSwitch *writes;

  if (is_missing)
    sb_list_add_warning (
        list, _ ("It has gone, or its drive is unplugged"),
        _ ("Plug the drive in. If you have moved the folder, share it again from its new place"));
  gtk_widget_set_sensitive (
      sb_row_add_action (add_location (list, path), _ ("Open"), open_folder, page), !is_missing);
  if (is_own)
    {
      add_usage (list, folder);
      return;
    }

  writes = add_write_switch (list, sb_json_is_true (sb_json_get (folder, "isWritable")));
  gtk_widget_set_sensitive (gtk_widget_get_last_child (list), !is_missing);
  g_signal_connect (writes, "notify::active", G_CALLBACK (on_switched), page);
  sb_detail_set_removal (page, _ ("_Stop Sharing…"), ask_to_unshare);
}

const SbAccessKind sb_folders = { "files.usage", "files", list_folders, add_row, fill, "folder" };

typedef struct
{
  GtkWidget *name;
  GtkSwitch *writes;
  const char *path; /* interned */
} Sharing;

static void
share (SbDialog *dialog)
{
  const Sharing *sharing = sb_dialog_get_state (dialog);
  g_autofree char *name = sb_entry_row_require (sharing->name);

  if (name != NULL)
    sb_dialog_call (dialog, "files.share", write_sharing (name, sharing->path, sharing->writes),
                    sb_dialog_close);
}

static void
on_chosen (gpointer window, const char *const *paths)
{
  SbDialog *dialog = sb_dialog_new (_ ("Share a Folder"), _ ("_Share"), share);
  g_autofree char *name = g_filename_display_basename (paths[0]);
  g_autofree char *shown = g_filename_display_name (paths[0]);
  GtkWidget *list = sb_list_new ();
  Sharing *sharing = g_new (Sharing, 1);

  add_location (list, shown);
  sharing->path = g_intern_string (paths[0]);
  sharing->name = sb_entry_row_add (list, _ ("Name for Tools"), name + (name[0] == '.'));
  sharing->writes = add_write_switch (list, FALSE);
  sb_dialog_set_state (dialog, sharing, g_free);
  sb_dialog_add (
      dialog, sb_group_new (NULL, _ ("Tools that work with files can read everything here"), list));
  sb_dialog_set_ready (dialog);
  gtk_widget_grab_focus (sharing->name);
}

void
sb_show_new_share (void)
{
  sb_choose_files (sb_window_present (), _ ("Share a Folder"),
                   GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, FALSE, on_chosen);
}
