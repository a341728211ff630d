/* SPDX-License-Identifier: MIT */

#include "base/account-name.h"
#include "base/words/approval.h"
#include "base/words/permissions.h"
#include "desktop/code-view.h"
#include "desktop/dialog.h"
#include "desktop/pages.h"
#include "desktop/words.h"

#define HOUR_MS 3600000

typedef struct
{
  char *name;
  GtkBuilder *ui;
  char *described; /* what is shown, and so what is approved */
} State;

static void
state_free (gpointer data)
{
  g_autofree State *state = data;

  g_object_unref (state->ui);
  g_free (state->described);
  g_free (state->name);
}

static gpointer
get (const State *state, const char *id)
{
  return gtk_builder_get_object (state->ui, id);
}

static void
on_approved (gpointer dialog, SbJson result)
{
  gtk_window_close (dialog);
  sb_toast (_ ("Approved. It can now be run again"));
}

static void
approve (SbDialog *dialog)
{
  const State *state = sb_dialog_get_state (dialog);
  GString *params;

  if (state->described == NULL)
    return;

  params = sb_json_new ('{');
  sb_json_add_string (params, "name", state->name);
  sb_json_add (params, "digest", sb_json_get (sb_json_of (state->described), "digest"));
  sb_json_add (params, "scopes", sb_json_get (sb_json_of (state->described), "scopes"));
  sb_json_add_int (params, "forMs",
                   gtk_switch_get_active (get (state, "for_an_hour")) ? HOUR_MS : 0);
  sb_dialog_call (dialog, "approvals.grant", sb_json_end (params), on_approved);
}

/* One that was not on the list is denied by not being approved. */
static void
on_not_listed (gpointer dialog, const GError *error)
{
  gtk_window_close (dialog);
}

static void
deny (SbDialog *dialog)
{
  const State *state = sb_dialog_get_state (dialog);

  sb_call_full (dialog, "approvals.deny", sb_json_object ("name", state->name, NULL),
                (SbHandlers){ sb_dialog_close, on_not_listed });
}

static void
show_wanted_file (GtkWidget *list, SbJson described)
{
  g_autofree char *file = sb_json_get_string (described, "file");
  g_autofree char *account = sb_json_get_string (described, "account");
  g_autofree char *origins = sb_accounts_put_in_words (account);
  g_autofree char *owner = sb_json_get_string (described, "secretOf");
  g_autofree char *title =
      owner != NULL ? g_strdup_printf (_ ("Read the files that hold a secret of %s"), owner) : NULL;

  if (account != NULL)
    sb_list_add (list, "avatar-default-symbolic", _ ("See what these accounts have given"),
                 origins);
  else if (sb_json_is_true (sb_json_get (described, "isStored")))
    sb_list_add (list, "folder-symbolic", _ ("Use what the tool stored after reading files"), file);
  else if (file != NULL)
    sb_list_add (list, "folder-symbolic", _ ("Read the file that it wanted"), file);

  if (sb_json_contains (sb_json_get (described, "asks"), "secretFiles"))
    sb_list_add (list, "dialog-password-symbolic", title,
                 _ ("It can show the secret to your assistant"));
}

static void
show_account_use (GtkWidget *list, SbJson described)
{
  g_autofree char *accounts =
      sb_permissions_name_accounts (sb_json_get (described, "permissions"), TRUE);
  g_autofree char *title =
      g_strdup_printf (_ ("Send, change and delete things as you, in: %s"), accounts);
  g_autofree char *request = sb_json_get_string (described, "request");

  if (sb_json_contains (sb_json_get (described, "asks"), "accounts"))
    adw_preferences_row_set_title (
        ADW_PREFERENCES_ROW (sb_list_add (list, "avatar-default-symbolic", "", request)), title);
}

static void
show_asks (GtkWidget *list, SbJson asks, SbJson receivers)
{
  g_autofree char *hosts = sb_word_hosts (receivers);
  g_autofree char *title =
      g_strdup_printf (_ ("Send your files, and what your accounts give, to: %s"), hosts);
  const char *reach = sb_json_contains (receivers, "*")
                          ? _ ("This holds for this source only")
                          : _ ("Every tool that lists only approved hosts may then do so");

  /* sb_list_add() would cut a long list of hosts short. */
  if (sb_json_contains (asks, "files"))
    adw_preferences_row_set_title (
        ADW_PREFERENCES_ROW (sb_list_add (list, "mail-send-symbolic", "", reach)), title);
  if (sb_json_contains (asks, "secrets"))
    sb_list_add (list, "dialog-password-symbolic", _ ("Use the secrets that are stored for it"),
                 NULL);
  if (sb_json_contains (asks, "run") || sb_list_is_empty (list))
    sb_list_add (list, "media-playback-start-symbolic", _ ("Run with the permissions below"), NULL);
}

static void
on_described (gpointer dialog, SbJson result)
{
  static const char *const groups[] = { "asks_group", "source_group", "permissions_group",
                                        "choices_group" };
  State *state = sb_dialog_get_state (dialog);
  g_autofree char *difference = NULL;
  gboolean was_trusted = sb_json_get (result, "trustedSource").text != NULL;

  if (sb_json_get (result, "source").text == NULL)
    return;

  difference = sb_approval_compare (result);
  state->described = sb_json_dup (result);
  show_wanted_file (get (state, "asks"), result);
  show_account_use (get (state, "asks"), result);
  show_asks (get (state, "asks"), sb_json_get (result, "asks"), sb_json_get (result, "hosts"));
  sb_list_add_permissions (get (state, "permissions"), result);
  adw_preferences_group_set_title (get (state, "source_group"),
                                   was_trusted ? _ ("Changes Since You Last Trusted It")
                                               : _ ("Source"));
  sb_code_view_set_text (get (state, "source"), *difference != '\0' ? difference : _ ("None"),
                         "diff");
  gtk_widget_set_visible (get (state, "edits"), !g_str_has_prefix (state->name, "script-"));
  g_signal_connect_object (get (state, "deny"), "clicked", G_CALLBACK (deny), dialog,
                           G_CONNECT_SWAPPED);

  for (gsize i = 0; i < G_N_ELEMENTS (groups); i++)
    sb_dialog_add (dialog, get (state, groups[i]));
  sb_dialog_set_ready (dialog);
}

void
sb_show_approval (const char *name)
{
  SbDialog *dialog = sb_dialog_new (name, _ ("_Approve"), approve);
  State state = { g_strdup (name) };

  g_type_ensure (sb_code_view_get_type ());
  state.ui = gtk_builder_new_from_resource (SB_UI ("approval-dialog"));
  sb_dialog_set_state (dialog, g_memdup2 (&state, sizeof state), state_free);
  sb_dialog_call (dialog, "approvals.describe", sb_json_object ("name", name, NULL), on_described);
}
