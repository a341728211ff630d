/* SPDX-License-Identifier: MIT */

#include "desktop/forms/place-dialog.h"

#include <string.h>

#include "common/trigger-words.h"
#include "desktop/dialog.h"

#define MAX_ROWS 100

typedef struct
{
  gpointer owner;
  SbPlaceFunc on_chosen;
  gboolean takes_files;
  char *folder;       /* empty at the top, which has Sunaba's folders and the shared ones */
  GPtrArray *entries; /* their paths, of which a folder's ends with a slash */
  guint listing;
  AdwPreferencesGroup *group;
  GtkWidget *up;
  GtkWidget *search;
  GtkWidget *list;
} State;

static void
state_free (gpointer data)
{
  g_autofree State *state = data;

  g_clear_weak_pointer (&state->owner);
  g_ptr_array_unref (state->entries);
  g_free (state->folder);
}

static void
choose (gpointer dialog, const char *path)
{
  State *state = sb_dialog_get_state (dialog);

  if (state->owner != NULL)
    state->on_chosen (state->owner, path);
  gtk_window_close (dialog);
}

static void
choose_folder (SbDialog *dialog)
{
  choose (dialog, ((State *) sb_dialog_get_state (dialog))->folder);
}

static void enter (gpointer dialog, const char *folder);

static void
on_row_clicked (GObject *button, gpointer dialog)
{
  g_autofree char *path = g_strdup (g_object_get_data (button, "path"));

  (g_object_get_data (button, "is-folder") != NULL ? enter : choose) (dialog, path);
}

/* Returns whether the search lets it through. */
static gboolean
add_row (gpointer dialog, const char *entry)
{
  State *state = sb_dialog_get_state (dialog);
  gboolean is_folder = g_str_has_suffix (entry, "/");
  g_autofree char *path = g_strndup (entry, strlen (entry) - is_folder);
  g_autofree char *name =
      *state->folder == '\0' ? sb_word_folder (path) : g_path_get_basename (path);
  g_autofree char *folded = g_utf8_casefold (name, -1);
  g_autofree char *query =
      g_utf8_casefold (gtk_editable_get_text (GTK_EDITABLE (state->search)), -1);
  GtkWidget *row, *button;

  if (strstr (folded, query) == NULL)
    return FALSE;

  row = sb_list_add (state->list, is_folder ? "folder-symbolic" : "text-x-generic-symbolic", name,
                     NULL);
  button = is_folder ? sb_row_add_button (row, "go-next-symbolic", _ ("Open"), NULL, NULL)
                     : sb_row_add_button (row, NULL, _ ("Choose"), NULL, NULL);
  adw_action_row_set_activatable_widget (ADW_ACTION_ROW (row), button);
  sb_name_button (button, is_folder ? _ ("Open") : _ ("Choose"), name);
  g_object_set_data (G_OBJECT (button), "is-folder", GINT_TO_POINTER (is_folder));
  g_object_set_data_full (G_OBJECT (button), "path", g_steal_pointer (&path), g_free);
  g_signal_connect_object (button, "clicked", G_CALLBACK (on_row_clicked), dialog, 0);
  return TRUE;
}

static void
show_entries (gpointer dialog)
{
  State *state = sb_dialog_get_state (dialog);
  guint n_rows = 0, next = 0;

  sb_list_clear (state->list);
  while (next < state->entries->len && n_rows < MAX_ROWS)
    n_rows += add_row (dialog, state->entries->pdata[next++]);

  if (next < state->entries->len)
    sb_list_add (state->list, NULL, _ ("There are more. Search to find them."), NULL);
  else if (n_rows == 0)
    sb_list_add (state->list, NULL,
                 state->takes_files ? _ ("No files here") : _ ("No folders here"), NULL);
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  const char *first = *(const char *const *) a, *second = *(const char *const *) b;
  int order = g_str_has_suffix (second, "/") - g_str_has_suffix (first, "/");

  return order != 0 ? order : g_utf8_collate (first, second);
}

static void
add_entries (gpointer dialog, const char *folder, SbJson listing)
{
  State *state = sb_dialog_get_state (dialog);
  SbJson entry;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (listing, "entries"));
       sb_json_next (&iter, NULL, &entry);)
    {
      g_autofree char *name = sb_json_get_string (entry, "name");
      SbJson type = sb_json_get (entry, "type");

      if (*name == '.' ||
          (*folder == '\0' && (g_str_equal (name, "Shared") || g_str_equal (name, "Temp"))))
        continue;
      if (sb_json_equals (type, "folder"))
        g_ptr_array_add (state->entries, g_strconcat (folder, "/", name, "/", NULL));
      else if (sb_json_equals (type, "file") && state->takes_files)
        g_ptr_array_add (state->entries, g_strconcat (folder, "/", name, NULL));
    }

  g_ptr_array_sort (state->entries, compare_entries);
  show_entries (dialog);
  gtk_widget_child_focus (state->list, GTK_DIR_TAB_FORWARD);
}

static void
on_shares (gpointer dialog, SbJson listing)
{
  if (*((State *) sb_dialog_get_state (dialog))->folder == '\0')
    add_entries (dialog, "/Shared", listing);
}

static void
on_listed (gpointer dialog, SbJson listing)
{
  State *state = sb_dialog_get_state (dialog);

  add_entries (dialog, state->folder, listing);
  if (*state->folder != '\0')
    sb_dialog_set_ready (dialog);
  else if (sb_json_find (sb_json_get (listing, "entries"), "name", "Shared").text != NULL)
    sb_call (dialog, "files.list", sb_json_object ("path", "/Shared", NULL), on_shares);
}

static void
enter (gpointer dialog, const char *folder)
{
  State *state = sb_dialog_get_state (dialog);
  gboolean is_top = *folder == '\0';
  g_autofree char *place = sb_word_folder (folder);
  g_autofree char *title =
      g_markup_escape_text (is_top ? _ ("Folders That Tools Can See") : place, -1);

  g_free (state->folder);
  state->folder = g_strdup (folder);
  g_ptr_array_set_size (state->entries, 0);
  gtk_editable_set_text (GTK_EDITABLE (state->search), "");
  sb_list_clear (state->list);
  gtk_widget_set_visible (state->up, !is_top);
  gtk_widget_action_set_enabled (dialog, "dialog.submit", FALSE);
  adw_preferences_group_set_title (state->group, title);
  adw_preferences_group_set_description (
      state->group, is_top ? _ ("To add a folder of your own, share it on the Access page") : NULL);

  sb_call_withdraw (state->listing);
  state->listing =
      sb_call_full (dialog, "files.list", sb_json_object ("path", is_top ? "/" : folder, NULL),
                    (SbHandlers){ on_listed, sb_dialog_fail });
}

static void
go_up (gpointer dialog)
{
  g_autofree char *parent = g_path_get_dirname (((State *) sb_dialog_get_state (dialog))->folder);

  enter (dialog, g_str_equal (parent, "/") || g_str_equal (parent, "/Shared") ? "" : parent);
}

static void
lay_out (SbDialog *dialog, State *state)
{
  state->up = g_object_new (GTK_TYPE_BUTTON, "label", _ ("_Up"), "use-underline", TRUE, "valign",
                            GTK_ALIGN_CENTER, NULL);
  state->search = g_object_new (GTK_TYPE_SEARCH_ENTRY, "placeholder-text", _ ("Search this folder"),
                                "margin-bottom", 12, NULL);
  state->list = sb_list_new ();
  state->group = g_object_new (ADW_TYPE_PREFERENCES_GROUP, "header-suffix", state->up, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (state->search), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Search this folder"), -1);
  g_signal_connect_object (state->up, "clicked", G_CALLBACK (go_up), dialog, G_CONNECT_SWAPPED);
  g_signal_connect_object (state->search, "changed", G_CALLBACK (show_entries), dialog,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (state->search, "stop-search", G_CALLBACK (gtk_window_close), dialog,
                           G_CONNECT_SWAPPED);
  adw_preferences_group_add (state->group, state->search);
  adw_preferences_group_add (state->group, state->list);
  sb_dialog_add (dialog, state->group);
}

void
sb_choose_place (gpointer owner, gboolean takes_files, SbPlaceFunc on_chosen)
{
  SbDialog *dialog = sb_dialog_new (takes_files ? _ ("Choose a File") : _ ("Choose a Folder"),
                                    _ ("Use _Folder"), choose_folder);
  State *state = g_new (State, 1);

  *state =
      (State){ NULL, on_chosen, takes_files, .entries = g_ptr_array_new_with_free_func (g_free) };
  g_set_weak_pointer (&state->owner, owner);
  gtk_window_set_transient_for (GTK_WINDOW (dialog), GTK_WINDOW (gtk_widget_get_root (owner)));
  sb_dialog_set_state (dialog, state, state_free);
  lay_out (dialog, state);
  enter (dialog, "");
}
