/* SPDX-License-Identifier: MIT */

/* The methods under a worker's SQLite. None gives a file's content: files.read does that. */

#include "base/json-writer.h"
#include "daemon/api/api.h"
#include "files/commit.h"
#include "files/fiber.h"
#include "files/journal.h"
#include "files/state.h"

static gint64
get_int (SbJson params, const char *key)
{
  return sb_json_to_int (sb_json_get (params, key), 0);
}

static SbLock *
find_lock (SbTree *tree, SbCall *call, SbJson params, GError **error)
{
  return sb_access_find_lock (sb_caller_get_files (sb_call_get_caller (call), tree),
                              get_int (params, "lock"), error);
}

static void
write_file (GString *out, const SbLock *lock)
{
  g_autofree char *state = sb_state_of (&lock->st);

  sb_json_add_int (out, "ino", (gint64) lock->st.st_ino);
  sb_json_add_int (out, "size", lock->st.st_size);
  sb_json_add_string (out, "state", state);
}

static gboolean
files_lock (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *path = sb_json_get_string (params, "path");
  SbAccess *access = sb_caller_get_files (sb_call_get_caller (call), tree);
  SbLock *lock = sb_journal_open_tree (tree, error) ? sb_access_lock (access, path, error) : NULL;

  if (lock == NULL)
    return FALSE;

  sb_json_add_int (out, "lock", lock->id);
  sb_json_add_boolean (out, "hasJournal", sb_lock_finds_journal (lock));
  write_file (out, lock);
  return TRUE;
}

static gboolean
files_relock (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  SbLock *lock = find_lock (tree, call, params, error);
  SbJson name = sb_json_get (params, "level");
  SbLockLevel level = sb_json_equals (name, "shared")     ? SB_LOCK_SHARED
                      : sb_json_equals (name, "reserved") ? SB_LOCK_RESERVED
                                                          : SB_LOCK_EXCLUSIVE;

  return lock != NULL && sb_lock_set_level (lock, level, error);
}

static gboolean
files_confirm (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  SbLock *lock = find_lock (tree, call, params, error);
  g_autoptr (SbPlace) place = lock != NULL ? sb_lock_confirm (lock, SB_TO_READ, error) : NULL;

  return place != NULL;
}

static gboolean
files_unlock (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  SbLock *lock = find_lock (tree, call, params, error);

  if (lock == NULL)
    return FALSE;

  sb_lock_release (lock);
  return TRUE;
}

static gboolean
files_stage (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  SbLock *lock = find_lock (tree, call, params, error);
  gsize length;
  gconstpointer data = sb_call_get_data (call, &length);

  return lock != NULL && sb_lock_stage (lock, get_int (params, "position"), data, length, error);
}

static gboolean
files_commit (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  SbLock *lock = find_lock (tree, call, params, error);
  g_autoptr (GArray) pages = g_array_new (FALSE, FALSE, sizeof (guint32));
  gsize length;
  gconstpointer data = sb_call_get_data (call, &length);
  SbCommit commit;
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (params, "pages"));
       sb_json_next (&iter, NULL, &item); sb_fiber_pause ())
    g_array_append_vals (pages, &(guint32){ sb_json_to_int (item, 0) }, 1);

  commit = (SbCommit){ .page_bytes = get_int (params, "pageBytes"),
                       .pages = (const guint32 *) pages->data,
                       .n_pages = pages->len,
                       .size = get_int (params, "size"),
                       .is_durable = sb_json_is_true (sb_json_get (params, "durable")),
                       .recovers = sb_json_is_true (sb_json_get (params, "recovers")) };
  if (lock == NULL || !sb_lock_commit (lock, &commit, data, length, error))
    return FALSE;

  write_file (out, lock);
  return TRUE;
}

const SbMethod sb_api_locks[] = {
  { "files.lock", SB_ON_FIBER, G_CALLBACK (files_lock) },
  { "files.relock", SB_ON_FIBER, G_CALLBACK (files_relock) },
  { "files.confirm", SB_ON_FIBER, G_CALLBACK (files_confirm) },
  { "files.unlock", SB_ON_FIBER, G_CALLBACK (files_unlock) },
  { "files.stage", SB_ON_FIBER, G_CALLBACK (files_stage) },
  { "files.commit", SB_ON_FIBER, G_CALLBACK (files_commit) },
  { NULL },
};
