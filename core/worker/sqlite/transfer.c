/* SPDX-License-Identifier: MIT */

/* The native functions that copy a database or its changes: images, sessions and backups. */

#include "worker/sqlite/binding.h"

/* Takes @data, which SQLite allocated. */
static SbValue
take_bytes (void *data, gsize length)
{
  char *copy = g_try_malloc (length + 1);

  if (copy != NULL && length > 0)
    memcpy (copy, data, length);
  sqlite3_free (data);
  return copy != NULL ? sb_value_data (SB_VALUE_BYTES, copy, length, copy)
                      : sb_sqlite_fail (NULL, SQLITE_NOMEM);
}

static SbValue
native_serialize (const SbValue *args)
{
  sqlite3 *db = sb_db_of (args[0]);
  sqlite3_int64 size = -1;
  void *image = sqlite3_serialize (db, args[1].data, &size, 0);

  if (image == NULL && size != 0)
    return size > 0 ? sb_sqlite_fail (NULL, SQLITE_NOMEM) : sb_sqlite_fail (db, SQLITE_ERROR);
  return take_bytes (image, size);
}

static SbValue
native_deserialize (const SbValue *args)
{
  sqlite3 *db = sb_db_of (args[0]);
  const sqlite3_int64 size = (sqlite3_int64) args[2].length;
  unsigned char *image = sqlite3_malloc64 (size);

  if (image == NULL)
    return sb_sqlite_fail (NULL, SQLITE_NOMEM);

  memcpy (image, args[2].data, size);
  sb_connection_end_statements (args[0].handle);
  return sb_sqlite_check (
      db, sqlite3_deserialize (db, args[1].data, image, size, size,
                               SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE));
}

static void
delete_session (gpointer session)
{
  sqlite3session_delete (session);
}

static SbValue
native_start_session (const SbValue *args)
{
  sqlite3_session *session = NULL;
  int result = sqlite3session_create (sb_db_of (args[0]), args[1].data, &session);

  if (result == SQLITE_OK)
    result = sqlite3session_attach (session, args[2].length > 0 ? args[2].data : NULL);
  if (result == SQLITE_OK)
    return sb_part_wrap (session, delete_session, args[0].handle);

  g_clear_pointer (&session, delete_session);
  return sb_sqlite_fail (NULL, result);
}

static SbValue
native_changeset (const SbValue *args)
{
  void *data = NULL;
  int length = 0;
  int result = (args[1].number != 0 ? sqlite3session_patchset : sqlite3session_changeset) (
      sb_object_of (args[0]), &length, &data);

  return result == SQLITE_OK ? take_bytes (data, length) : sb_sqlite_fail (NULL, result);
}

static void
finish_backup (gpointer backup)
{
  sqlite3_backup_finish (backup);
}

static SbValue
native_start_backup (const SbValue *args)
{
  sqlite3 *target = sb_db_of (args[2]);
  sqlite3_backup *backup =
      sqlite3_backup_init (target, args[3].data, sb_db_of (args[0]), args[1].data);

  return backup != NULL ? sb_part_wrap (backup, finish_backup, args[0].handle)
                        : sb_sqlite_fail (target, SQLITE_ERROR);
}

static SbValue
native_step_backup (const SbValue *args)
{
  sqlite3_backup *backup = sb_object_of (args[0]);
  int result = sqlite3_backup_step (backup, (int) args[1].number);

  return result == SQLITE_OK || result == SQLITE_DONE
             ? sb_value_number (sqlite3_backup_remaining (backup))
             : sb_sqlite_fail (NULL, result);
}

static SbValue
native_backup_size (const SbValue *args)
{
  return sb_value_number (sqlite3_backup_pagecount (sb_object_of (args[0])));
}

const SbNative sb_sqlite_transfer_natives[] = {
  { "sqliteSerialize", "hs", native_serialize },
  { "sqliteDeserialize", "hsb", native_deserialize },
  { "sqliteStartSession", "hss", native_start_session },
  { "sqliteChangeset", "hn", native_changeset },
  { "sqliteStartBackup", "hshs", native_start_backup },
  { "sqliteStepBackup", "hn", native_step_backup },
  { "sqliteBackupSize", "h", native_backup_size },
  { NULL, NULL, NULL },
};
