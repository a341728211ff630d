/* SPDX-License-Identifier: MIT */

/* Keeps the bytes that a tool returns as a file. That takes no permission, so the tool has no say
 * in where the file goes, and can replace none. */

#include "base/bounds.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/api/api.h"
#include "files/fiber.h"
#include "files/journal.h"

#define PIECE_CHARS SB_MIB

/* The file is part of the result and no change to rehearse, so it does not go through the run's own
 * access. It is marked for secrets as if it did. */
static SbAccess *
open_access (SbTree *tree, SbCaller *caller)
{
  const GPtrArray *secrets_read = sb_access_get_secrets_read (sb_caller_get_files (caller, tree));
  g_autofree char *script = g_strconcat ("script-", caller->run->task_id, NULL);
  SbAccess *access = sb_access_new (tree, NULL, caller->receipt);

  sb_access_watch_secrets (access, caller->run->tool != NULL ? caller->run->tool : script,
                           caller->run->mask);
  for (guint i = 0; i < secrets_read->len; i++)
    sb_access_note_secret_read (access, secrets_read->pdata[i]);
  return access;
}

/* The decoder skips what is not base64, such as the string's quotes. */
static gboolean
write_decoded (SbHandle *handle, SbJson base64, GError **error)
{
  g_autofree guchar *piece = g_malloc (PIECE_CHARS);
  guint saved = 0;
  int state = 0;

  for (gsize at = 0; at < base64.length; at += PIECE_CHARS, sb_fiber_pause ())
    {
      gsize length = g_base64_decode_step (base64.text + at, MIN (PIECE_CHARS, base64.length - at),
                                           piece, &state, &saved);

      if (!sb_handle_write (handle, -1, piece, length, error))
        return FALSE;
    }

  return TRUE;
}

static gboolean
write_file (SbAccess *access, const char *path, SbJson base64, GError **error)
{
  SbHandle *handle = sb_access_open (
      access, path, SB_OPEN_CREATE | SB_OPEN_EXCLUSIVE | SB_OPEN_WHOLE, SB_NEW_FILE_MODE, error);
  gboolean ok = handle != NULL && write_decoded (handle, base64, error);

  return handle != NULL && sb_handle_close (handle, ok, error) && ok;
}

static gboolean
files_return (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  SbCaller *caller = sb_call_get_caller (call);
  g_autofree char *extension = sb_json_get_string (params, "extension");
  g_autofree char *path =
      g_strdup_printf (SB_TEMP "/result-%s-%" G_GINT64_FORMAT ".%s", caller->run->task_id,
                       sb_json_to_int (sb_json_get (params, "number"), 1), extension);
  SbAccess *access = open_access (tree, caller);
  gboolean ok = sb_journal_open_tree (tree, error) &&
                write_file (access, path, sb_json_get (params, "base64"), error);

  sb_access_free (access);
  sb_json_add_string (out, "path", path);
  return ok;
}

const SbMethod sb_api_returned[] = {
  { "files.return", SB_ON_FIBER, G_CALLBACK (files_return) },
  { NULL },
};
