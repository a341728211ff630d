/* SPDX-License-Identifier: MIT */

#include "daemon/bus/caller.h"

#include "base/json-writer.h"

const char *
sb_caller_kind_name (SbCallerKind kind)
{
  static const char *const names[] = {
    [SB_CALLER_USER] = "user",
    [SB_CALLER_ASSISTANT] = "assistant",
    [SB_CALLER_SERVICE] = "service",
    [SB_CALLER_SESSION] = "session",
  };

  return names[kind];
}

SbCaller *
sb_caller_new (SbCallerKind kind)
{
  static guint64 last_id;
  SbCaller *caller = g_rc_box_new0 (SbCaller);

  caller->kind = kind;
  caller->id = ++last_id;
  caller->gone = g_cancellable_new ();
  caller->json = sb_json_object ("kind", sb_caller_kind_name (kind), NULL);
  if (kind == SB_CALLER_SESSION)
    caller->receipt = sb_receipt_new ();

  return caller;
}

SbCaller *
sb_caller_ref (SbCaller *caller)
{
  return g_rc_box_acquire (caller);
}

static void
caller_clear (gpointer data)
{
  SbCaller *caller = data;

  g_datalist_clear (&caller->data);
  g_clear_pointer (&caller->files, sb_access_free);
  g_clear_pointer (&caller->grant, sb_grant_unref);
  g_clear_pointer (&caller->receipt, sb_receipt_free);
  g_object_unref (caller->gone);
  g_free (caller->json);
}

void
sb_caller_unref (SbCaller *caller)
{
  g_rc_box_release_full (caller, caller_clear);
}

static SbAccess *
open_access_of_run (SbCaller *caller, SbTree *tree)
{
  const SbCallerRun *run = caller->run;
  SbAccess *access;

  if (run->parent != NULL)
    return sb_access_new_under (sb_caller_get_files (run->parent, tree), caller->receipt);

  /* A tool that it calls may have the network. */
  access = sb_access_new (tree, run->task_id, caller->receipt);
  sb_access_confine (access,
                     sb_grant_reaches_out (caller->grant) || caller->grant->tools[0] != NULL);
  if (run->overlay != NULL)
    sb_access_rehearse (access, run->overlay);
  return access;
}

SbAccess *
sb_caller_get_files (SbCaller *caller, SbTree *tree)
{
  const SbCallerRun *run = caller->run;
  g_autofree char *script = NULL;

  if (caller->files != NULL)
    return caller->files;
  if (run == NULL)
    return caller->files = sb_access_new (tree, NULL, caller->receipt);

  /* A one-off script can have a secret too: the user's answer to its question. */
  script = g_strconcat ("script-", run->task_id, NULL);
  caller->files = open_access_of_run (caller, tree);
  sb_access_watch_secrets (caller->files, run->tool != NULL ? run->tool : script, run->mask);
  return caller->files;
}

void
sb_caller_grant (SbCaller *caller, SbGrant *grant)
{
  g_autofree char *own_id =
      caller->run == NULL ? g_strdup_printf ("service-%" G_GUINT64_FORMAT, caller->id) : NULL;
  GString *json = sb_json_new ('{');

  g_assert (caller->kind == SB_CALLER_SESSION && caller->grant == NULL);

  sb_json_add_string (json, "kind", sb_caller_kind_name (caller->kind));
  sb_json_add_string (json, "taskId", caller->run != NULL ? caller->run->task_id : own_id);
  sb_grant_write (grant, json, "permissions");
  sb_json_close (json, '}');

  g_free (caller->json);
  caller->json = g_string_free (json, FALSE);
  caller->grant = sb_grant_ref (grant);
  for (char **account = grant->accounts; *account != NULL; account++)
    sb_receipt_add_account (caller->receipt, *account);
}
