/* SPDX-License-Identifier: MIT */

/* Adding a server, and renewing one. */

#include <string.h>

#include "base/words/errors.h"
#include "common/server-draft.h"
#include "desktop/access/access.h"
#include "desktop/access/pairs.h"
#include "desktop/access/sign-in.h"
#include "desktop/pages.h"

#define KEY_HEADER "Authorization"
#define SPACING 12

enum
{
  REMOTE,
  COMMAND,
};

typedef struct
{
  GtkWidget *headers, *client, *secret, *scope, *port;
} Remote;

/* Below @list, which gets the fields for signing in. */
static GtkWidget *
new_remote_form (Remote *remote, GtkWidget *list, const char *description)
{
  GtkWidget *more = sb_entry_row_add_expander (list, _ ("Advanced"));
  GtkWidget *group = sb_group_new (NULL, description, list);

  remote->client = sb_entry_row_add (more, _ ("Client ID"), NULL);
  remote->secret = sb_entry_row_add_secret (more, _ ("Client Secret"));
  remote->scope = sb_entry_row_add (more, _ ("Scopes"), NULL);
  remote->port = sb_entry_row_add (more, _ ("Redirect Port"), NULL);
  remote->headers = sb_pairs_new ();
  sb_pairs_offer (remote->headers, _ ("Add a Header"), TRUE);
  gtk_widget_set_margin_top (remote->headers, SPACING);
  g_object_bind_property (more, "expanded", remote->headers, "visible", G_BINDING_SYNC_CREATE);
  adw_preferences_group_add (ADW_PREFERENCES_GROUP (group), remote->headers);
  return group;
}

static GtkWidget *
add_variables (GtkWidget *group)
{
  GtkWidget *pairs = sb_pairs_new ();

  sb_pairs_offer (pairs, _ ("Add a Variable"), FALSE);
  sb_pairs_offer (pairs, _ ("Add a Secret"), TRUE);
  gtk_widget_set_margin_top (pairs, SPACING);
  adw_preferences_group_add (ADW_PREFERENCES_GROUP (group), pairs);
  return pairs;
}

/* Has the draft sign in if any of the fields for that is filled in. */
static gboolean
read_remote (const Remote *remote, SbDraft *draft)
{
  g_autoptr (GString) oauth = sb_json_new ('{');
  g_autofree char *secret = sb_entry_row_read (remote->secret);
  g_autofree char *client =
      (secret != NULL ? sb_entry_row_require : sb_entry_row_read) (remote->client);

  sb_json_add_string (oauth, "clientId", client);
  sb_json_add_string (oauth, "clientSecret", secret);
  sb_entry_row_write (remote->scope, oauth, "scope");
  if ((secret != NULL && client == NULL) ||
      !sb_entry_row_write_port (remote->port, oauth, "redirectPort"))
    return FALSE;

  if (oauth->len > 1)
    draft->oauth = g_steal_pointer (&oauth);
  return sb_pairs_read (remote->headers, draft->headers, NULL);
}

/* A key without a scheme is a bearer token. */
static void
read_key (GtkWidget *field, SbDraft *draft)
{
  g_autofree char *key = sb_entry_row_read (field);

  if (key != NULL && *g_strstrip (key) != '\0')
    g_hash_table_replace (draft->headers, g_strdup (KEY_HEADER),
                          g_strconcat (strchr (key, ' ') == NULL ? "Bearer " : "", key, NULL));
}

typedef struct
{
  GtkWidget *name, *tabs, *guard;
  GtkWidget *url, *key;
  Remote remote;
  GtkWidget *command, *folder, *variables;
} Addition;

/* No shell sees the command. */
static char *
expand_home (const char *word)
{
  return g_str_equal (word, "~") || g_str_has_prefix (word, "~/")
             ? g_strconcat (g_get_home_dir (), word + 1, NULL)
             : g_strdup (word);
}

static gboolean
read_command (const Addition *self, SbDraft *draft)
{
  g_autofree char *line = sb_entry_row_require (self->command);
  g_autofree char *folder = sb_entry_row_read (self->folder);
  g_auto (GStrv) words = NULL;

  if (line == NULL)
    return FALSE;
  if (!g_shell_parse_argv (line, NULL, &words, NULL))
    return sb_entry_row_refuse (
        self->command, _ ("The command cannot be read. Check that each quotation mark is closed."));

  for (char **word = words; *word != NULL; word++)
    g_ptr_array_add (draft->command, expand_home (*word));
  draft->folder = expand_home (folder != NULL ? folder : "~");
  return sb_pairs_read (self->variables, draft->env, draft->secrets);
}

static gboolean
read_address (const Addition *self, SbDraft *draft)
{
  read_key (self->key, draft);
  return (draft->url = sb_entry_row_read_address (self->url)) != NULL &&
         read_remote (&self->remote, draft);
}

static void
add (SbDialog *dialog)
{
  const Addition *self = sb_dialog_get_state (dialog);
  g_autofree char *name = sb_entry_row_require (self->name);
  g_autoptr (SbDraft) draft = sb_draft_new (name);
  g_autoptr (GError) error = NULL;
  char *params;

  if (name == NULL ||
      !(sb_tabs_get_chosen (self->tabs) == REMOTE ? read_address : read_command) (self, draft))
    return;

  draft->allows_writes = g_str_equal (sb_guard_get (self->guard), "nothing");
  if ((params = sb_draft_write_addition (draft, FALSE, &error)) != NULL)
    sb_sign_in_call (dialog, "mcp-client.add", params, (SbHandlers){ sb_sign_in_finish });
  else
    sb_dialog_fail (dialog, error);
}

static GtkWidget *
new_address_form (Addition *self)
{
  GtkWidget *list = sb_list_new ();

  self->url = sb_entry_row_add (list, _ ("Address of the Server"), NULL);
  self->key = sb_entry_row_add_secret (list, _ ("Key, If It Needs One"));
  return new_remote_form (&self->remote, list,
                          _ ("If the server wants you to sign in, your browser opens."));
}

static GtkWidget *
new_command_form (Addition *self)
{
  GtkWidget *list = sb_list_new ();
  GtkWidget *group = sb_group_new (NULL, NULL, list);

  sb_list_warn_of_command (list);
  self->command = sb_entry_row_add (list, _ ("Command That Starts It"), NULL);
  self->folder = sb_entry_row_add (sb_entry_row_add_expander (list, _ ("Advanced")),
                                   _ ("Working Folder"), NULL);
  self->variables = add_variables (group);
  return group;
}

static void
switch_to_import (gpointer dialog)
{
  gtk_window_close (dialog);
  sb_show_server_import ();
}

static GtkWidget *
offer_import (SbDialog *dialog)
{
  GtkWidget *list = sb_list_new ();

  sb_row_add_action (sb_list_add (list, NULL, _ ("Servers that your assistant has"), NULL),
                     _ ("Import…"), switch_to_import, dialog);
  return list;
}

void
sb_show_new_server (const char *name)
{
  SbDialog *dialog = sb_sign_in_dialog_new (_ ("Add a Server"), _ ("_Add"), add);
  Addition *self = g_new (Addition, 1);
  GtkWidget *naming = sb_list_new ();

  self->name = sb_entry_row_add (naming, _ ("Name for Tools"), name);
  self->tabs = sb_tabs_new ();
  sb_tabs_add (self->tabs, _ ("By A_ddress"), new_address_form (self));
  sb_tabs_add (self->tabs, _ ("By C_ommand"), new_command_form (self));
  self->guard = sb_list_new ();
  sb_guard_add (self->guard, SB_JSON_NONE, FALSE, NULL, NULL);

  sb_dialog_set_state (dialog, self, g_free);
  sb_sign_in_add (dialog, offer_import (dialog));
  sb_sign_in_add (dialog, naming);
  sb_sign_in_add (dialog, self->tabs);
  sb_sign_in_add (dialog, self->guard);
  sb_entry_row_start_at (self->name, self->tabs);
}

typedef struct
{
  char *name;
  GStrv secrets;     /* the names of the stored ones */
  GPtrArray *fields; /* one for each of those */
  gboolean has_login;
  Remote remote;
  GtkWidget *variables; /* NULL for a remote server */
} Renewal;

static void
renewal_free (gpointer data)
{
  g_autofree Renewal *self = data;

  g_ptr_array_unref (self->fields);
  g_strfreev (self->secrets);
  g_free (self->name);
}

static void
read_secrets (const Renewal *self, SbDraft *draft)
{
  for (guint i = 0; i < self->fields->len; i++)
    {
      g_autofree char *value = sb_entry_row_read (self->fields->pdata[i]);

      if (self->variables == NULL && g_str_equal (self->secrets[i], KEY_HEADER))
        read_key (self->fields->pdata[i], draft);
      else if (value != NULL)
        g_hash_table_replace (self->variables != NULL ? draft->env : draft->headers,
                              g_strdup (self->secrets[i]), g_steal_pointer (&value));
    }
}

static void
renew (SbDialog *dialog)
{
  const Renewal *self = sb_dialog_get_state (dialog);
  g_autoptr (SbDraft) draft = sb_draft_new (self->name);
  g_autoptr (GError) nothing =
      g_error_new_literal (SB_WORDED_ERROR, 0, _ ("Enter at least one new value."));

  read_secrets (self, draft);
  if (self->variables != NULL ? !sb_pairs_read (self->variables, draft->env, draft->secrets)
                              : !read_remote (&self->remote, draft))
    return;

  if (draft->oauth == NULL &&
      (self->has_login ||
       (self->variables == NULL && self->fields->len + g_hash_table_size (draft->headers) == 0)))
    draft->oauth = sb_json_new ('{');
  if (draft->oauth == NULL &&
      g_hash_table_size (draft->env) + g_hash_table_size (draft->headers) == 0)
    sb_dialog_fail (dialog, nothing);
  else
    sb_sign_in_call (dialog, "mcp-client.renew", sb_draft_write_renewal (draft),
                     (SbHandlers){ sb_sign_in_finish });
}

static void
show_renewal_form (SbDialog *dialog, SbJson server)
{
  Renewal *self = sb_dialog_get_state (dialog);
  gboolean is_remote = sb_json_equals (sb_json_get (server, "transport"), "http");
  g_autofree char *place = sb_json_get_string (server, is_remote ? "origin" : "program");
  const char *description = _ ("What you leave empty stays as it is.");
  GtkWidget *list = sb_list_new ();
  GtkWidget *group;

  self->has_login = sb_json_is_true (sb_json_get (server, "hasLogin"));
  self->secrets = sb_json_to_strv (sb_json_get (server, is_remote ? "headers" : "secrets"));
  sb_list_add (list, NULL, self->name, place);
  for (char **name = self->secrets; *name != NULL; name++)
    g_ptr_array_add (self->fields,
                     sb_entry_row_add_secret (list, is_remote && g_str_equal (*name, KEY_HEADER)
                                                        ? _ ("New Key")
                                                        : *name));

  if (self->has_login || (is_remote && self->fields->len == 0))
    description = _ ("You sign in again in a browser. Tools keep their approvals.");
  group = is_remote ? new_remote_form (&self->remote, list, description)
                    : sb_group_new (NULL, description, list);
  self->variables = is_remote ? NULL : add_variables (group);
  sb_sign_in_add (dialog, group);
  if (self->fields->len > 0)
    gtk_widget_grab_focus (self->fields->pdata[0]);
}

static void
on_listed (gpointer dialog, SbJson result)
{
  const Renewal *self = sb_dialog_get_state (dialog);
  SbJson server = sb_json_find (sb_json_get (result, "servers"), "name", self->name);

  if (server.text != NULL)
    {
      show_renewal_form (dialog, server);
      return;
    }

  sb_toast (_ ("That server has been removed"));
  gtk_window_close (dialog);
}

void
sb_show_server_renewal (const char *name)
{
  SbDialog *dialog = sb_sign_in_dialog_new (_ ("Renew a Server"), _ ("_Renew"), renew);
  Renewal self = { g_strdup (name), .fields = g_ptr_array_new () };

  sb_dialog_set_state (dialog, g_memdup2 (&self, sizeof self), renewal_free);
  sb_call (dialog, "mcp-client.list", NULL, on_listed);
}
