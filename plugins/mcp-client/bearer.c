/* SPDX-License-Identifier: MIT */

#include "mcp-client/bearer.h"

#include "base/json-writer.h"
#include "base/reason.h"
#include "common/host.h"

/* A token that is due, but could not be refreshed, is tried for this long before the next try. */
#define MIN_GOOD_MS 1000

struct SbBearer
{
  SbDefinition *definition;
  SbBearerFunc func; /* NULL once it is freed, while its call ends */
  gpointer user_data;
  sunaba_call *call;
  char *value;
  gint64 due_ms; /* by the wall clock, which goes on while the machine sleeps */
  gboolean is_rejected;
  gboolean is_renewable;
};

SbBearer *
sb_bearer_new (SbDefinition *definition, SbBearerFunc func, gpointer user_data)
{
  return g_memdup2 (&(SbBearer){ definition, func, user_data }, sizeof (SbBearer));
}

void
sb_bearer_free (SbBearer *bearer)
{
  g_clear_pointer (&bearer->value, g_free);
  bearer->func = NULL;
  if (bearer->call != NULL)
    sb_host->cancel (bearer->call);
  else
    g_free (bearer);
}

const char *
sb_bearer_get (SbBearer *bearer)
{
  return !bearer->is_rejected && g_get_real_time () / 1000 < bearer->due_ms ? bearer->value : NULL;
}

/* The name may by now be that of another server, whose token must not come here. */
static gboolean
keep (SbBearer *bearer, SbJson credential, GError **error)
{
  g_autofree char *hosts = sb_definition_write_hosts (bearer->definition);
  g_autofree char *signed_hosts = sb_json_dup (sb_json_get (credential, "hosts"));

  if (g_strcmp0 (hosts, signed_hosts) != 0)
    return sb_fail_for (error, SB_REASON ("account-changed"), SB_ERROR_TOOL_ERROR,
                        "The user has replaced the server %s. Call it again.",
                        bearer->definition->name);

  g_free (bearer->value);
  bearer->value = sb_json_get_string (credential, "value");
  bearer->due_ms = g_get_real_time () / 1000 +
                   MAX (sb_json_to_int (sb_json_get (credential, "goodMs"), G_MAXINT), MIN_GOOD_MS);
  bearer->is_rejected = FALSE;
  bearer->is_renewable = sb_json_is_true (sb_json_get (credential, "isRenewable"));
  sb_mask_add (bearer->definition->mask, sb_json_get (credential, "secrets"));
  return TRUE;
}

static void
on_signed (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  SbBearer *bearer = user_data;
  g_autoptr (GError) error = NULL;

  bearer->call = NULL;
  if (bearer->func == NULL)
    {
      g_free (bearer);
      return;
    }

  if (failure != NULL)
    error = sb_error_from_failure (failure);
  else
    keep (bearer, sb_message_json (result), &error);
  bearer->func (error, bearer->user_data);
}

void
sb_bearer_fetch (SbBearer *bearer)
{
  static const sunaba_listener listener = { .done = on_signed };
  g_autofree char *name = sb_get_account_name (bearer->definition->name);
  g_autofree char *params =
      sb_json_object ("name", name, "rejected", bearer->is_rejected ? bearer->value : NULL, NULL);

  if (bearer->call == NULL)
    bearer->call = sb_host_call (NULL, "accounts.sign", sb_json_of (params), &listener, bearer);
}

gboolean
sb_bearer_reject (SbBearer *bearer, const char *value)
{
  bearer->is_rejected |= bearer->is_renewable && g_strcmp0 (value, bearer->value) == 0;
  return bearer->is_renewable;
}
