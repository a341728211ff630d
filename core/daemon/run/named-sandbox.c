/* SPDX-License-Identifier: MIT */

#include "daemon/run/named-sandbox.h"

#include "base/cleanup.h"
#include "base/error.h"

#define MAX_SANDBOXES 8
#define IDLE_MINUTES 10

struct SbNamedSandbox
{
  GHashTable *all; /* by key */
  char *id;
  char *key;
  SbCaller *owner;
  gulong owner_gone_handler;
  guint n_claims;
  guint idle_timer;

  SbSession *session; /* between scripts */
  SbGrant *grant;     /* NULL until the first script is admitted */
  gboolean has_terms; /* that grant has, since a script has started under it */
  SbFlow *flow;
  guint memory_mb;
  GSList *codes;       /* the secret answers that its scripts have been given, as JSON */
  GHashTable *secrets; /* the lists that they have had masked, as JSON */
};

static void
forget_session (SbNamedSandbox *sandbox)
{
  g_clear_pointer (&sandbox->session, sb_session_free);
  g_clear_pointer (&sandbox->grant, sb_grant_unref);
  sandbox->has_terms = FALSE;
  g_clear_pointer (&sandbox->flow, sb_flow_unref);
  g_clear_slist (&sandbox->codes, g_free);
  g_clear_pointer (&sandbox->secrets, g_hash_table_unref);
}

static void
sandbox_free (SbNamedSandbox *sandbox)
{
  g_hash_table_remove (sandbox->all, sandbox->key);
  g_clear_signal_handler (&sandbox->owner_gone_handler, sandbox->owner->gone);
  sb_clear_source (&sandbox->idle_timer);
  forget_session (sandbox);
  sb_caller_unref (sandbox->owner);
  g_free (sandbox->key);
  g_free (sandbox->id);
  g_free (sandbox);
}

static void
on_idle_too_long (gpointer user_data)
{
  SbNamedSandbox *sandbox = user_data;

  sandbox->idle_timer = 0;
  sandbox_free (sandbox);
}

/* Nobody else can name it. */
static void
on_owner_gone (GCancellable *gone, gpointer user_data)
{
  SbNamedSandbox *sandbox = user_data;

  if (sandbox->n_claims == 0)
    sandbox_free (sandbox);
}

SbNamedSandbox *
sb_named_sandbox_claim (GHashTable *all, SbCaller *caller, const char *id, GError **error)
{
  g_autofree char *key = g_strdup_printf ("%" G_GUINT64_FORMAT "/%s", caller->id, id);
  SbNamedSandbox *sandbox = g_hash_table_lookup (all, key);

  if (sandbox == NULL && g_hash_table_size (all) >= MAX_SANDBOXES)
    {
      sb_fail (
          error, SB_ERROR_BUSY,
          "%d sandboxIds are alive already, among all clients. Use one of your own, leave sandboxId "
          "out, or wait until one has been idle for %d minutes.",
          MAX_SANDBOXES, IDLE_MINUTES);
      return NULL;
    }

  if (sandbox == NULL)
    {
      sandbox = g_new0 (SbNamedSandbox, 1);
      sandbox->all = all;
      sandbox->id = g_strdup (id);
      sandbox->key = g_steal_pointer (&key);
      sandbox->owner = sb_caller_ref (caller);
      sandbox->owner_gone_handler =
          g_signal_connect (caller->gone, "cancelled", G_CALLBACK (on_owner_gone), sandbox);
      g_hash_table_insert (all, sandbox->key, sandbox);
    }

  sandbox->n_claims++;
  sb_clear_source (&sandbox->idle_timer);
  return sandbox;
}

void
sb_named_sandbox_release (SbNamedSandbox *sandbox)
{
  if (--sandbox->n_claims > 0)
    return;

  if (sandbox->session == NULL || g_cancellable_is_cancelled (sandbox->owner->gone))
    sandbox_free (sandbox);
  else
    sandbox->idle_timer = g_timeout_add_once (IDLE_MINUTES * 60 * 1000, on_idle_too_long, sandbox);
}

const char *
sb_named_sandbox_get_id (SbNamedSandbox *sandbox)
{
  return sandbox->id;
}

const char *
sb_named_sandbox_get_key (SbNamedSandbox *sandbox)
{
  return sandbox->key;
}

SbSession *
sb_named_sandbox_take_session (SbNamedSandbox *sandbox)
{
  if (sandbox->session == NULL || !sb_session_is_alive (sandbox->session))
    forget_session (sandbox);

  return g_steal_pointer (&sandbox->session);
}

void
sb_named_sandbox_return_session (SbNamedSandbox *sandbox, SbSession *session)
{
  sandbox->session = session;
  if (sandbox->grant != NULL && sb_session_is_alive (session))
    sb_session_rest (session);
  else
    forget_session (sandbox);
}

SbGrant *
sb_named_sandbox_admit (SbNamedSandbox *sandbox, SbPlugins *plugins, const SbMetadata *metadata,
                        GError **error)
{
  g_autofree char *excess = NULL;
  g_autoptr (SbGrant) grant = NULL;

  if (sandbox->grant == NULL)
    {
      sandbox->grant = sb_grant_ref (metadata->grant);
      sandbox->flow = sb_flow_new ();
      sandbox->memory_mb = metadata->limits.memory_mb;
    }

  grant = sb_plugins_find_session_plugin (plugins, sandbox->grant) != NULL
              ? sb_grant_with_domains (sandbox->grant, metadata->grant)
              : sb_grant_ref (sandbox->grant);
  if (metadata->sets_memory && metadata->limits.memory_mb > sandbox->memory_mb)
    excess = g_strdup_printf ("a memoryLimit over %u", sandbox->memory_mb);
  else
    excess = sb_plugins_find_excess (plugins, grant, metadata->grant);

  if (excess == NULL)
    return g_steal_pointer (&grant);

  sb_fail (error, SB_ERROR_PERMISSION_DENIED,
           "The sandbox \"%s\" has the permissions of its first script, which did not ask for %s. "
           "Use a new sandboxId.",
           sandbox->id, excess);
  return NULL;
}

gboolean
sb_named_sandbox_keep_grant (SbNamedSandbox *sandbox, SbGrant *grant, GError **error)
{
  if (sandbox->has_terms && !sb_grant_has_same_terms (grant, sandbox->grant))
    return sb_fail (
        error, SB_ERROR_PERMISSION_DENIED,
        "The user has replaced an account or a server of the sandbox \"%s\". Use a new sandboxId.",
        sandbox->id);

  sb_grant_ref (grant);
  sb_grant_unref (sandbox->grant);
  sandbox->grant = grant;
  sandbox->has_terms = TRUE;
  return TRUE;
}

SbFlow *
sb_named_sandbox_get_flow (SbNamedSandbox *sandbox)
{
  return sandbox->flow;
}

void
sb_named_sandbox_apply_limits (SbNamedSandbox *sandbox, SbLimits *limits)
{
  if (sandbox->grant != NULL)
    limits->memory_mb = sandbox->memory_mb;
}

void
sb_named_sandbox_keep_code (SbNamedSandbox *sandbox, SbJson code)
{
  sandbox->codes = g_slist_prepend (sandbox->codes, sb_json_dup (code));
}

void
sb_named_sandbox_keep_secrets (SbNamedSandbox *sandbox, SbJson secrets)
{
  if (sandbox->secrets == NULL)
    sandbox->secrets = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_hash_table_add (sandbox->secrets, sb_json_dup (secrets));
}

void
sb_named_sandbox_fill_mask (SbNamedSandbox *sandbox, SbMask *mask)
{
  g_autoptr (GList) lists =
      sandbox->secrets != NULL ? g_hash_table_get_keys (sandbox->secrets) : NULL;

  for (GList *link = lists; link != NULL; link = link->next)
    sb_mask_add (mask, sb_json_of (link->data));
  for (GSList *link = sandbox->codes; link != NULL; link = link->next)
    sb_mask_add_code (mask, sb_json_of (link->data));
}
