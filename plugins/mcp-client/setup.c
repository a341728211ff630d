/* SPDX-License-Identifier: MIT */

/* A program is stored without being started. A remote server is first tried, since only its 401
 * tells that it needs a login, and where. */

#include "mcp-client/setup.h"

#include <string.h>

#include "base/json-writer.h"
#include "base/reason.h"
#include "mcp-client/headers.h"
#include "mcp-client/server.h"

typedef struct
{
  sunaba_call *call;
  SbJson params;
  char *name;
  char *former; /* for a renewal: the answer of vault.get-account */
  SbDefinition *definition;
  SbConnection *trial;
  GError *problem; /* why the trial failed, for a server that is stored all the same */
  gboolean is_cancelled;
} Setup;

/* Either @result or @error is set. */
static void
finish (Setup *setup, SbJson result, const GError *error)
{
  if (error != NULL)
    sb_host_fail (setup->call, error);
  else
    sb_host_complete (setup->call, result);

  g_clear_pointer (&setup->definition, sb_definition_unref);
  g_clear_error (&setup->problem);
  g_free (setup->former);
  g_free (setup->name);
  g_free (setup);
}

static gboolean
has_failed (Setup *setup, const sunaba_error *failure)
{
  g_autoptr (GError) error = NULL;

  if (failure != NULL)
    error = sb_error_from_failure (failure);
  else if (setup->is_cancelled)
    sb_fail (&error, SB_ERROR_CANCELLED, "Nothing was changed.");

  if (error != NULL)
    finish (setup, SB_JSON_NONE, error);
  return error != NULL;
}

static void
on_stored (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  Setup *setup = user_data;
  g_autoptr (GString) out = sb_json_new ('{');

  if (failure != NULL && has_failed (setup, failure))
    return;

  sb_server_forget (setup->name);
  sb_json_add_members (out, sb_message_json (result));
  sb_json_add_string (out, "problem", setup->problem != NULL ? setup->problem->message : NULL);
  sb_json_add (out, "reason", sb_reason_of (setup->problem));
  finish (setup, sb_json_finish (out), NULL);
}

/* What the vault needs beside the details and the secret. */
static void
add_account (GString *out, const Setup *setup)
{
  g_autofree char *name = sb_get_account_name (setup->name);
  g_autofree char *hosts = sb_definition_write_hosts (setup->definition);

  sb_json_add_string (out, "name", name);
  sb_json_add (out, "approves", sb_json_get (setup->params, "approves"));
  if (setup->former == NULL)
    sb_json_add (out, "hosts", sb_json_of (hosts));
}

static void
store (Setup *setup)
{
  static const sunaba_listener listener = { .done = on_stored };
  g_autofree char *details = sb_definition_write_details (setup->definition);
  g_autoptr (GString) params = sb_json_new ('{');

  add_account (params, setup);
  sb_json_add (params, "details", sb_json_of (details));
  sb_json_open (params, "secret", '{');
  sb_json_add (params, "server", sb_json_of (setup->definition->text));
  sb_json_close (params, '}');
  sb_host_call (NULL, setup->former == NULL ? "vault.add-account" : "vault.change-account",
                sb_json_finish (params), &listener, setup);
}

static SbJson
get_former (const Setup *setup, const char *part, const char *key)
{
  return sb_json_get (sb_json_get (sb_json_of (setup->former), part), key);
}

/* What was granted before is asked for again, or a new login would lose it. */
static char *
join_scopes (SbJson former, SbJson given, const char *challenge)
{
  g_autoptr (GPtrArray) scopes = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  char *lists[] = { sb_json_get_string (former, "scope"), sb_json_get_string (given, "scope"),
                    sb_challenge_get (challenge, "scope") };

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    {
      g_autofree char *list = lists[i];
      g_auto (GStrv) words = g_strsplit (list != NULL ? list : "", " ", -1);

      for (char **word = words; *word != NULL; word++)
        if (**word != '\0' && !g_ptr_array_find_with_equal_func (scopes, *word, g_str_equal, NULL))
          g_ptr_array_add (scopes, g_strdup (*word));
    }

  return scopes->len > 0 ? g_strjoinv (" ", (char **) scopes->pdata) : NULL;
}

static SbJson
either (SbJson first, SbJson second)
{
  return first.text != NULL ? first : second;
}

/* A client that the user registered stays, bound to its issuer. One that Sunaba registered was for
 * one port, so another is registered. */
static void
add_login (GString *out, const Setup *setup, const char *challenge)
{
  SbJson given = sb_json_get (setup->params, "oauth");
  SbJson former = get_former (setup, "details", "oauth");
  gboolean keeps_client = sb_json_get (given, "clientId").text == NULL &&
                          !sb_json_is_true (sb_json_get (former, "isRegistered"));
  g_autofree char *metadata_url = sb_challenge_get (challenge, "resource_metadata");
  g_autofree char *scope = join_scopes (former, given, challenge);

  sb_json_open (out, "oauth", '{');
  sb_json_add_string (out, "resource", setup->definition->url);
  sb_json_add_string (out, "metadataUrl", metadata_url);
  sb_json_add_string (out, "scope", scope);
  sb_json_add (out, "clientId", sb_json_get (keeps_client ? former : given, "clientId"));
  sb_json_add (out, "issuer", keeps_client ? sb_json_get (former, "issuer") : SB_JSON_NONE);
  sb_json_add (out, "redirectPort",
               either (sb_json_get (given, "redirectPort"), sb_json_get (former, "redirectPort")));
  sb_json_close (out, '}');
  sb_json_add (out, "clientSecret",
               either (sb_json_get (given, "clientSecret"),
                       keeps_client ? get_former (setup, "secret", "clientSecret") : SB_JSON_NONE));
}

static void
pass_event_on (const char *name, const sunaba_message *event, void *user_data)
{
  sb_host->emit (((Setup *) user_data)->call, name, event);
}

/* The accounts plugin stores it, so that the browser is told the true outcome. */
static void
sign_in (Setup *setup, const char *challenge)
{
  static const sunaba_listener listener = { pass_event_on, on_stored };
  g_autofree char *details = sb_definition_write_details (setup->definition);
  g_autoptr (GString) params = sb_json_new ('{');

  sb_json_add_boolean (params, "isNew", setup->former == NULL);
  sb_json_open (params, "account", '{');
  add_account (params, setup);
  sb_json_close (params, '}');
  sb_json_add (params, "details", sb_json_of (details));
  sb_json_add (params, "server", sb_json_of (setup->definition->text));
  add_login (params, setup, challenge);
  sb_host_call (setup->call, "accounts.sign-in", sb_json_finish (params), &listener, setup);
}

static gboolean
has_key (const SbDefinition *definition)
{
  SbJson key, value;

  for (SbJsonIter iter = sb_json_iter (sb_definition_get (definition, "headers"));
       sb_json_next (&iter, &key, &value);)
    {
      g_autofree char *name = sb_json_to_string (key);

      if (g_ascii_strcasecmp (name, "Authorization") == 0 || sb_is_name_of_secret (name))
        return TRUE;
    }

  return FALSE;
}

/* A server that is only down is stored, as one on the user's own machine often is. */
static void
on_tried (SbListing *taken, const SbAnswer *failure, gpointer user_data)
{
  g_autoptr (SbListing) listing = taken;
  Setup *setup = user_data;
  gboolean is_unauthorized = listing == NULL && failure->status == 401;
  g_autoptr (GError) error = NULL;

  g_clear_pointer (&setup->trial, sb_connection_unref);
  if (has_failed (setup, NULL))
    return;

  if (sb_json_get (setup->params, "oauth").text != NULL ||
      (is_unauthorized && !has_key (setup->definition)))
    sign_in (setup, is_unauthorized ? failure->challenge : NULL);
  else if (is_unauthorized)
    {
      sb_fail_for (
          &error, SB_REASON ("server-key-refused"), SB_ERROR_PERMISSION_DENIED,
          "The server %s does not accept that key, so nothing was changed. If its header needs a scheme, give that too, as in: Bearer KEY",
          setup->name);
      finish (setup, SB_JSON_NONE, error);
    }
  else if (listing == NULL && g_error_matches (failure->error, SB_ERROR, SB_ERROR_NETWORK_DENIED))
    finish (setup, SB_JSON_NONE, failure->error);
  else
    {
      setup->problem = listing == NULL ? g_error_copy (failure->error) : NULL;
      store (setup);
    }
}

static void
take_definition (Setup *setup, SbJson server)
{
  g_autoptr (GError) error = NULL;

  if (!sb_definition_check (server, &error) ||
      sb_json_is_true (sb_json_get (setup->params, "checkOnly")))
    {
      finish (setup, sb_json_of ("{}"), error);
      return;
    }

  setup->definition = sb_definition_new (setup->name, server, FALSE);
  if (setup->definition->url == NULL)
    {
      store (setup);
      return;
    }

  setup->trial = sb_connection_new (setup->definition);
  sb_connection_list (setup->trial, on_tried, setup);
}

static void
on_name_checked (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  Setup *setup = user_data;

  if (!has_failed (setup, failure))
    take_definition (setup, sb_json_get (setup->params, "server"));
}

/* Adds the members of @former that @changes lacks. */
static void
add_unchanged (GString *out, SbJson former, SbJson changes)
{
  SbJson key, value;

  for (SbJsonIter iter = sb_json_iter (former); sb_json_next (&iter, &key, &value);)
    {
      g_autofree char *name = sb_json_to_string (key);

      if (sb_json_get (changes, name).text == NULL)
        sb_json_add_member (out, key, value);
    }
}

/* Each member of @changes is an object that is merged into the former one, or a list that is added
 * to it. */
static char *
merge (SbJson former, SbJson changes)
{
  GString *out = sb_json_new ('{');
  SbJson key, value;

  add_unchanged (out, former, changes);
  for (SbJsonIter iter = sb_json_iter (changes); sb_json_next (&iter, &key, &value);)
    {
      g_autofree char *name = sb_json_to_string (key);
      gboolean is_list = sb_json_type (value) == SB_JSON_ARRAY;

      sb_json_open (out, name, is_list ? '[' : '{');
      if (is_list)
        sb_json_add_members (out, sb_json_get (former, name));
      else
        add_unchanged (out, sb_json_get (former, name), value);
      sb_json_add_members (out, value);
      sb_json_close (out, is_list ? ']' : '}');
    }

  return sb_json_end (out);
}

static void
on_loaded (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  Setup *setup = user_data;
  g_autofree char *server = NULL;

  if (has_failed (setup, failure))
    return;

  setup->former = sb_json_dup (sb_message_json (result));
  server = merge (get_former (setup, "secret", "server"), sb_json_get (setup->params, "server"));
  take_definition (setup, sb_json_of (server));
}

/* The step that is under way ends the call. */
static void
on_cancelled (void *user_data)
{
  Setup *setup = user_data;
  g_autoptr (GError) reason = g_error_new (SB_ERROR, SB_ERROR_CANCELLED, "Nothing was changed.");

  setup->is_cancelled = TRUE;
  if (setup->trial != NULL)
    sb_rpc_close (setup->trial->rpc, reason);
}

static void
begin (sunaba_call *call, SbJson params, const char *method, const char *flag,
       const sunaba_listener *listener)
{
  Setup *setup =
      g_memdup2 (&(Setup){ call, params, sb_json_get_string (params, "name") }, sizeof (Setup));
  g_autofree char *name = sb_get_account_name (setup->name);
  g_autoptr (GString) named = sb_json_new ('{');

  sb_json_add_string (named, "name", name);
  sb_json_add_boolean (named, flag, TRUE);
  sb_host->on_cancel (call, on_cancelled, setup);
  sb_host_call (NULL, method, sb_json_finish (named), listener, setup);
}

void
sb_setup_add (sunaba_call *call, SbJson params)
{
  static const sunaba_listener listener = { .done = on_name_checked };

  begin (call, params, "vault.check-new-account", "isServer", &listener);
}

void
sb_setup_renew (sunaba_call *call, SbJson params)
{
  static const sunaba_listener listener = { .done = on_loaded };

  begin (call, params, "vault.get-account", "evenIfLapsed", &listener);
}
