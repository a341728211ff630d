/* SPDX-License-Identifier: MIT */

/* The native functions of a connection. */

#include "worker/sqlite/binding.h"
#include "worker/sqlite/vfs.h"

static SbValue
native_open (const SbValue *args)
{
  const int mode =
      args[1].number != 0 ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  sqlite3 *db = NULL;
  int result;

  sb_vfs_install ();
  sb_sqlite_use_engine_time_zone ();
  sb_sqlite_sweep ();
  result = sqlite3_open_v2 (args[0].data, &db, mode | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
  if (result != SQLITE_OK)
    {
      SbValue failure = sb_sqlite_fail (db, result);

      sqlite3_close_v2 (db);
      return failure;
    }

  /* This function gives out an address, and would call any that it is given. */
  for (int n_args = 1; n_args <= 2; n_args++)
    sqlite3_create_function (db, "fts3_tokenizer", n_args, SQLITE_UTF8, NULL, NULL, NULL, NULL);
  sqlite3_enable_load_extension (db, FALSE);
  sqlite3_busy_timeout (db, (int) args[2].number);
  return sb_connection_wrap (db);
}

static SbValue
native_close (const SbValue *args)
{
  sb_connection_close (args[0].handle);
  return sb_sqlite_check (NULL, SQLITE_OK);
}

static SbValue
native_exec (const SbValue *args)
{
  sqlite3 *db = sb_db_of (args[0]);

  return sb_sqlite_check (db, sqlite3_exec (db, args[1].data, NULL, NULL, NULL));
}

static SbValue
native_configure (const SbValue *args)
{
  return sb_sqlite_check (NULL, sqlite3_db_config (sb_db_of (args[0]), (int) args[1].number,
                                                   (int) args[2].number, NULL));
}

static SbValue
native_limit (const SbValue *args)
{
  return sb_value_number (
      sqlite3_limit (sb_db_of (args[0]), (int) args[1].number, (int) args[2].number));
}

static SbValue
native_is_transaction (const SbValue *args)
{
  return sb_value_number (!sqlite3_get_autocommit (sb_db_of (args[0])));
}

static SbValue
native_location (const SbValue *args)
{
  return sb_sqlite_string (sqlite3_db_filename (sb_db_of (args[0]), args[1].data));
}

static SbValue
native_changes (const SbValue *args)
{
  return sb_sqlite_integer (sqlite3_changes64 (sb_db_of (args[0])), args[1].number != 0);
}

static SbValue
native_last_rowid (const SbValue *args)
{
  return sb_sqlite_integer (sqlite3_last_insert_rowid (sb_db_of (args[0])), args[1].number != 0);
}

static SbValue
native_end (const SbValue *args)
{
  sb_part_end (args[0].handle);
  return (SbValue){ SB_VALUE_UNDEFINED };
}

const SbNative sb_sqlite_connection_natives[] = {
  { "sqliteOpen", "snn", native_open },
  { "sqliteClose", "h", native_close },
  { "sqliteExec", "hs", native_exec },
  { "sqliteConfigure", "hnn", native_configure },
  { "sqliteLimit", "hnn", native_limit },
  { "sqliteIsTransaction", "h", native_is_transaction },
  { "sqliteLocation", "hs", native_location },
  { "sqliteChanges", "hn", native_changes },
  { "sqliteLastRowid", "hn", native_last_rowid },
  { "sqliteEnd", "h", native_end },
  { NULL, NULL, NULL },
};
