/* SPDX-License-Identifier: MIT */

/* The methods. The core's vault stores each server as an account. */

#include "base/account-name.h"
#include "base/json-writer.h"
#include "mcp-client/call.h"
#include "mcp-client/process.h"
#include "mcp-client/server.h"
#include "mcp-client/setup.h"
#include "mcp-client/survey.h"

static void
add_server (GString *out, SbJson account)
{
  static const char *const shown[] = { "transport", "program",  "secrets",   "origin", "headers",
                                       "approves",  "isLapsed", "toolCount", NULL };
  g_autofree char *name = sb_json_get_string (account, "name");

  sb_json_open (out, NULL, '{');
  sb_json_add_string (out, "name", sb_account_get_plain_name (name));
  for (const char *const *key = shown; *key != NULL; key++)
    sb_json_add (out, *key, sb_json_get (account, *key));
  sb_json_add_boolean (out, "hasLogin", sb_json_get (account, "oauth").text != NULL);
  sb_json_close (out, '}');
}

static void
on_listed (const sunaba_message *result, const sunaba_error *failure, void *call)
{
  g_autoptr (GString) out = sb_json_new ('{');
  SbJson account;

  sb_json_open (out, "servers", '[');
  for (SbJsonIter iter = sb_json_iter (sb_json_get (sb_message_json (result), "accounts"));
       sb_json_next (&iter, NULL, &account);)
    add_server (out, account);
  sb_json_close (out, ']');

  if (failure != NULL)
    sb_host->fail (call, failure);
  else
    sb_host_complete (call, sb_json_finish (out));
}

static void
list (sunaba_call *call, SbJson params)
{
  static const sunaba_listener listener = { .done = on_listed };

  sb_host_call (NULL, "vault.list-accounts", sb_json_of ("{\"ofServers\":true}"), &listener, call);
}

typedef struct
{
  sunaba_call *call;
  char *removed; /* the server's name, or NULL */
} Change;

static void
on_changed (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  g_autofree Change *change = user_data;
  g_autofree char *removed = change->removed;

  if (failure == NULL && removed != NULL)
    sb_server_forget (removed);

  if (failure != NULL)
    sb_host->fail (change->call, failure);
  else
    sb_host_complete (change->call, sb_json_of ("{}"));
}

/* Without "approves", the server is removed. */
static void
change (sunaba_call *call, SbJson params)
{
  static const sunaba_listener listener = { .done = on_changed };
  g_autofree char *name = sb_json_get_string (params, "name");
  g_autofree char *approves = sb_json_get_string (params, "approves");
  g_autofree char *account = sb_get_account_name (name);
  g_autofree char *request = sb_json_object ("name", account, "approves", approves, NULL);

  sb_host_call (
      NULL, approves != NULL ? "vault.change-account" : "vault.remove-account",
      sb_json_of (request), &listener,
      g_memdup2 (&(Change){ call, approves == NULL ? g_strdup (name) : NULL }, sizeof (Change)));
}

static void
check (sunaba_call *call, SbJson params)
{
  g_autofree char *name = sb_json_get_string (params, "name");

  sb_survey_one (call, name, TRUE);
}

static void
offer (sunaba_call *call, SbJson params)
{
  g_autofree char *name = sb_json_get_string (params, "server");

  if (name != NULL)
    sb_survey_one (call, name, FALSE);
  else
    sb_survey_unlisted (call);
}

static void
on_all_ended (gpointer call)
{
  sb_host_complete (call, sb_json_of ("{}"));
}

static void
stop (sunaba_call *call, SbJson params)
{
  sb_servers_stop ();
  sb_processes_wait (on_all_ended, call);
}

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *message)
{
  static const struct
  {
    const char *name;
    void (*run) (sunaba_call *call, SbJson params);
  } methods[] = {
    { "mcp-client.call", sb_call_tool }, { "mcp-client.offer", offer },
    { "mcp-client.add", sb_setup_add },  { "mcp-client.renew", sb_setup_renew },
    { "mcp-client.list", list },         { "mcp-client.check", check },
    { "mcp-client.set", change },        { "mcp-client.remove", change },
    { "mcp-client.stop", stop },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (methods); i++)
    if (g_str_equal (method, methods[i].name))
      {
        methods[i].run (call, sb_message_json (message));
        return;
      }
}

static void
shut_down (void)
{
  sb_servers_stop ();
  sb_processes_shut_down ();
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .minor = 2,
  .init = sb_plugin_init,
  .invoke = invoke,
  .shutdown = shut_down,
};
