/* SPDX-License-Identifier: MIT */

#include "desktop/tools/permission-rows.h"

#include <string.h>

#include "base/words/permissions.h"

/* sb_list_add() would cut a long list of names short. */
static GtkWidget *
add_row (GtkWidget *list, const char *icon, const char *title, const char *names)
{
  GtkWidget *row = sb_list_add (list, icon, title, NULL);

  adw_action_row_set_subtitle (ADW_ACTION_ROW (row), names);
  return row;
}

static void
append_name (GString *names, const char *name)
{
  g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", name);
}

static void
name_folders (gpointer row, SbJson shares, gboolean writes)
{
  g_autoptr (GString) changed = g_string_new (NULL);
  g_autoptr (GString) read = g_string_new (NULL);
  g_autoptr (GString) text = g_string_new (_ ("In Sunaba’s own folders"));
  SbJson key, folder;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (shares, "shares"));
       sb_json_next (&iter, &key, &folder);)
    {
      g_autofree char *name = sb_json_to_string (key);

      append_name (writes && sb_json_contains (sb_json_get (shares, "writableShares"), name)
                       ? changed
                       : read,
                   name);
    }

  if (changed->len > 0)
    g_string_append_printf (g_string_append_c (text, '\n'),
                            _ ("Shared folders that it may change: %s"), changed->str);
  if (read->len > 0)
    g_string_append_printf (g_string_append_c (text, '\n'),
                            _ ("Shared folders that it may only read: %s"), read->str);
  adw_action_row_set_subtitle (row, text->str);
}

static void
on_shares_for_reader (gpointer row, SbJson shares)
{
  name_folders (row, shares, FALSE);
}

static void
on_shares_for_writer (gpointer row, SbJson shares)
{
  name_folders (row, shares, TRUE);
}

static void
on_no_shares (gpointer row, const GError *error)
{
  /* The row's general words are true all the same. */
}

/* Only the name of a server's tool has a slash. */
static void
add_callees (GtkWidget *list, const SbPermissionWords *words, SbJson permissions)
{
  g_auto (GStrv) names = sb_json_to_strv (sb_json_get (permissions, "toolsAllowed"));
  g_autoptr (GString) installed = g_string_new (NULL);
  g_autoptr (GString) of_servers = g_string_new (NULL);

  for (char **name = names; *name != NULL; name++)
    append_name (strchr (*name, '/') != NULL ? of_servers : installed, *name);

  if (of_servers->len > 0)
    add_row (list, "network-server-symbolic", _ ("Uses your servers"), of_servers->str);
  if (installed->len > 0)
    add_row (list, words->icon, _ (words->title), installed->str);
}

static void
add_permission (GtkWidget *list, const SbPermission *permission)
{
  const SbPermissionWords *words = permission->words;
  const char *detail = permission->is_any_host ? sb_any_host_title : words->detail;
  GtkWidget *row = add_row (list, words->icon, _ (words->title),
                            detail != NULL ? _ (detail) : permission->names);

  if (permission->kind == SB_PERMISSION_READS)
    sb_call_full (row, "files.root", NULL, (SbHandlers){ on_shares_for_reader, on_no_shares });
  else if (permission->kind == SB_PERMISSION_WRITES)
    sb_call_full (row, "files.root", NULL, (SbHandlers){ on_shares_for_writer, on_no_shares });
}

void
sb_list_add_permissions (GtkWidget *list, SbJson described)
{
  SbJson permissions = sb_json_get (described, "permissions");
  g_autoptr (GArray) all = sb_permissions_read (permissions);
  g_autofree char *packages = sb_json_join (sb_json_get (described, "packages"));

  for (guint i = 0; i < all->len; i++)
    {
      const SbPermission *permission = &g_array_index (all, SbPermission, i);

      if (permission->kind == SB_PERMISSION_TOOLS)
        add_callees (list, permission->words, permissions);
      else
        add_permission (list, permission);
    }

  if (*packages != '\0')
    add_row (list, "package-x-generic-symbolic",
             _ ("Contains other people’s code from npm, which may do the same"), packages);
}
