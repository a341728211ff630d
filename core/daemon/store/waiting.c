/* SPDX-License-Identifier: MIT */

#include "daemon/store/waiting.h"

#include "base/account-name.h"
#include "daemon/policy/grant.h"

void
sb_waiting_note (SbStore *store, SbBus *bus, const SbNote *note)
{
  g_autoptr (GError) error = NULL;

  if (sb_query_run (sb_store_query (store, "REPLACE INTO waiting VALUES (?, ?, ?, ?, ?, ?)",
                                    "sssssi", note->kind, note->key, note->tool, note->task,
                                    note->detail, g_get_real_time () / 1000),
                    &error))
    sb_bus_announce_change (bus, "waiting");
  else
    g_message ("Cannot note what waits for the user: %s", error->message);
}

gboolean
sb_waiting_find_trouble (SbStore *store, const char *account, const char **kind, GError **error)
{
  g_auto (GStrv) row = sb_query_collect (
      sb_store_query (store, "SELECT is_lapsed FROM accounts WHERE name = ?", "s", account), error);

  if (row == NULL)
    return FALSE;

  *kind = row[0] == NULL ? SB_WAITS_ACCOUNT : g_str_equal (row[0], "0") ? NULL : SB_WAITS_LOGIN;
  return TRUE;
}

/* A tool has one note of what it lacks, however many names it tries. */
void
sb_waiting_note_account (SbStore *store, SbBus *bus, const char *account, const char *tool,
                         const char *task)
{
  g_autofree char *of_scripts = g_strconcat ("/", sb_account_get_plain_name (account), NULL);
  SbNote note = { NULL, tool != NULL ? tool : of_scripts, tool, task, account };

  if (!sb_check_account_name (sb_account_get_plain_name (account), SB_ERROR_NOT_FOUND, NULL) ||
      !sb_waiting_find_trouble (store, account, &note.kind, NULL) || note.kind == NULL)
    return;

  if (g_str_equal (note.kind, SB_WAITS_LOGIN))
    note.key = account;
  sb_waiting_note (store, bus, &note);
}

gboolean
sb_waiting_forget (SbStore *store, const char *kind, const char *key, GError **error)
{
  return sb_query_run (
      sb_store_query (store, "DELETE FROM waiting WHERE kind = ? AND key = ?", "ss", kind, key),
      error);
}
