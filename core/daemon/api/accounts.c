/* SPDX-License-Identifier: MIT */

/* How plugins keep the user's accounts and servers. See store/accounts.h. Only services may call
 * these, so no sandbox can ask for a secret. */

#include "daemon/store/accounts.h"
#include "base/account-name.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/api/api.h"
#include "daemon/store/offered.h"
#include "daemon/store/waiting.h"

/* A call that waits for the plugin with the master key. */
typedef struct
{
  SbTrust *trust;
  SbCall *call;
  GStrv row;
} Work;

static Work *
work_new (SbTrust *trust, SbCall *call, GStrv row)
{
  return g_memdup2 (&(Work){ trust, call, row }, sizeof (Work));
}

static void
finish (Work *work, SbJson result, const GError *error)
{
  sb_call_answer (work->call, result, error);
  g_strfreev (work->row);
  g_free (work);
}

static gboolean
refuse_unknown (const char *name, GError **error)
{
  return sb_fail_for (error, SB_REASON ("account-gone", sb_account_get_plain_name (name)),
                      SB_ERROR_NOT_FOUND, "There is no %s named %s. See: sunaba %s list",
                      sb_account_get_kind (name), sb_account_get_plain_name (name),
                      sb_account_get_kind (name));
}

static gboolean
vault_list_accounts (SbTrust *trust, SbCall *call, SbJson params, GString *out, GError **error)
{
  sb_json_open (out, "accounts", '[');
  if (!sb_accounts_write (trust->store, sb_json_is_true (sb_json_get (params, "ofServers")), out,
                          error))
    return FALSE;

  sb_json_close (out, ']');
  return TRUE;
}

/* Each sealing of a secret gives another text, so that text tells its revisions apart. */
static void
on_unsealed (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  Work *work = user_data;
  SbJsonIter values = sb_json_iter (sb_json_get (sb_message_json (result), "values"));
  g_autoptr (GString) out = sb_json_new ('{');
  g_autoptr (GError) error = NULL;
  SbJson secret = SB_JSON_NONE;

  sb_vault_check_answer (failure, &error);
  sb_json_next (&values, NULL, &secret);
  sb_json_add (out, "hosts", sb_json_of (work->row[0]));
  sb_json_add (out, "details", sb_json_of (work->row[1]));
  sb_json_add_string (out, "revision", work->row[2]);
  sb_json_add (out, "secret", secret);
  finish (work, sb_json_finish (out), error);
}

static gboolean
vault_get_account (SbTrust *trust, SbCall *call, SbJson params, GError **error)
{
  static const sunaba_listener listener = { .done = on_unsealed };
  g_autofree char *name = sb_json_get_string (params, "name");
  g_autoptr (GString) request = sb_json_new ('{');
  g_auto (GStrv) row = NULL;

  if ((!sb_json_is_true (sb_json_get (params, "evenIfLapsed")) &&
       !sb_accounts_check (trust->store, name, error)) ||
      (row = sb_query_collect (
           sb_store_query (trust->store,
                           "SELECT hosts, details, sealed FROM accounts WHERE name = ?", "s", name),
           error)) == NULL)
    return FALSE;
  if (row[0] == NULL)
    return refuse_unknown (name, error);

  sb_json_add_strv (request, "sealed", (const char *const[]){ row[2], NULL });
  sb_bus_call_role (trust->vault->bus, "unseal", sb_json_finish (request), &listener,
                    work_new (trust, call, g_steal_pointer (&row)));
  return TRUE;
}

static gboolean
insert (SbStore *store, SbJson params, const char *sealed, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  g_autofree char *approves = sb_json_get_string (params, "approves");

  return sb_query_run (sb_store_query (
                           store, "INSERT OR IGNORE INTO accounts VALUES (?, ?, ?, ?, ?, 0, NULL)",
                           "sjsjs", name, sb_json_get (params, "hosts"), approves,
                           sb_json_get (params, "details"), sealed),
                       error) &&
         (sb_store_count_changed (store) > 0 ||
          sb_fail_for (error, SB_REASON ("name-taken", sb_account_get_plain_name (name)),
                       SB_ERROR_BUSY, "Another %s named %s has just been added.",
                       sb_account_get_kind (name), sb_account_get_plain_name (name)));
}

/* A new secret ends a lapse. */
static gboolean
update (SbStore *store, SbJson params, const char *sealed, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  g_autofree char *approves = sb_json_get_string (params, "approves");
  g_autofree char *replaced = sb_json_get_string (params, "replaces");

  if (!sb_query_run (
          sb_store_query (
              store,
              "UPDATE accounts SET approves = ifnull (?2, approves), sealed = ifnull (?3, sealed), details = ifnull (?6, details),"
              " is_lapsed = ?4 OR (is_lapsed AND ?3 IS NULL) WHERE name = ?1 AND sealed = ifnull (?5, sealed)",
              "sssisj", name, approves, sealed,
              (gint64) sb_json_is_true (sb_json_get (params, "hasLapsed")), replaced,
              sb_json_get (params, "details")),
          error))
    return FALSE;

  return sb_store_count_changed (store) > 0 ||
         (replaced != NULL
              ? sb_fail_for (error, SB_REASON ("account-changed"), SB_ERROR_BUSY,
                             "The %s %s has been changed meanwhile. Try again.",
                             sb_account_get_kind (name), sb_account_get_plain_name (name))
              : refuse_unknown (name, error));
}

static gboolean
withdraw_approvals (SbTrust *trust, SbJson params, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  g_autofree char *approves = sb_json_get_string (params, "approves");
  gint64 is_unchanged;

  return approves == NULL ||
         (sb_query_get_int (
              sb_store_query (trust->store,
                              "SELECT 1 FROM accounts WHERE name = ? AND approves = ?", "ss", name,
                              approves),
              &is_unchanged, error) &&
          (is_unchanged || sb_approval_withdraw_account (trust, name, error)));
}

/* It is on the disk before the caller hears of it. */
static void
on_sealed (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  Work *work = user_data;
  SbStore *store = work->trust->store;
  SbJson params = sb_call_get_params (work->call);
  g_autofree char *name = sb_json_get_string (params, "name");
  gboolean is_new = g_str_equal (sb_call_get_method (work->call), "vault.add-account");
  g_autofree char *sealed = sb_json_get_string (sb_message_json (result), "sealed");
  g_autoptr (GError) error = NULL;

  if (sb_vault_check_answer (failure, &error) && sb_store_begin (store, &error))
    sb_store_end (store,
                  withdraw_approvals (work->trust, params, &error) &&
                      (is_new ? insert : update) (store, params, sealed, &error),
                  &error);
  if (error == NULL && sb_json_is_true (sb_json_get (params, "hasLapsed")))
    sb_waiting_note_account (store, work->trust->vault->bus, name, NULL, NULL);
  finish (work, sb_json_of ("{}"), error);
}

static gboolean
vault_put_account (SbTrust *trust, SbCall *call, SbJson params, GError **error)
{
  static const sunaba_listener listener = { .done = on_sealed };
  SbJson secret = sb_json_get (params, "secret");
  Work *work = work_new (trust, call, NULL);
  g_autoptr (GError) problem = NULL;

  if (secret.text == NULL)
    on_sealed (NULL, NULL, work);
  else if (!sb_vault_seal (trust->vault, secret, &listener, work, &problem))
    finish (work, SB_JSON_NONE, problem);
  return TRUE;
}

static gboolean
vault_check_new_account (SbTrust *trust, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  gboolean is_server = sb_json_is_true (sb_json_get (params, "isServer"));
  const char *kind = sb_account_get_kind (name);
  const char *plain = is_server ? sb_account_get_plain_name (name) : name;
  gint64 exists;

  return sb_check_account_name (plain, SB_ERROR_INVALID_ARGUMENTS, error) &&
         sb_query_get_int (
             sb_store_query (trust->store, "SELECT 1 FROM accounts WHERE name = ?", "s", name),
             &exists, error) &&
         (!exists ||
          sb_fail_for (
              error, SB_REASON ("name-taken", plain), SB_ERROR_INVALID_ARGUMENTS,
              "%s named %s exists. Give it a new key or login with \"sunaba %s renew %s\", or first remove it with \"sunaba %s rm %s\".",
              is_server ? "A server" : "An account", plain, kind, plain, kind, plain));
}

static gboolean
vault_remove_account (SbTrust *trust, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  SbStore *store = trust->store;

  return sb_store_begin (store, error) &&
         sb_store_end (
             store,
             sb_query_run (sb_store_query (store, "DELETE FROM accounts WHERE name = ?", "s", name),
                           error) &&
                 (sb_store_count_changed (store) > 0 || refuse_unknown (name, error)) &&
                 sb_accounts_disown_data (store, name, error) &&
                 sb_offered_remove (store, name, error),
             error);
}

const SbMethod sb_api_accounts[] = {
  { "vault.list-accounts", SB_QUICK, G_CALLBACK (vault_list_accounts) },
  { "vault.get-account", SB_SLOW, G_CALLBACK (vault_get_account) },
  { "vault.check-new-account", SB_QUICK, G_CALLBACK (vault_check_new_account) },
  { "vault.add-account", SB_SLOW, G_CALLBACK (vault_put_account) },
  { "vault.change-account", SB_SLOW, G_CALLBACK (vault_put_account) },
  { "vault.remove-account", SB_QUICK, G_CALLBACK (vault_remove_account) },
  { NULL },
};
