/* SPDX-License-Identifier: MIT */

/* The native functions of a prepared statement. */

#include "worker/sqlite/binding.h"

static SbValue
native_prepare (const SbValue *args)
{
  sqlite3 *db = sb_db_of (args[0]);
  sqlite3_stmt *statement = NULL;
  int result;

  sb_sqlite_sweep ();
  result = sqlite3_prepare_v2 (db, args[1].data, -1, &statement, NULL);
  return result != SQLITE_OK || statement == NULL
             ? sb_sqlite_check (db, result)
             : sb_part_wrap (statement, sb_statement_finalize, args[0].handle);
}

static int
bind (sqlite3_stmt *statement, int index, const SbValue *value)
{
  switch (value->type)
    {
    case SB_VALUE_NUMBER:
      return sqlite3_bind_double (statement, index, value->number);
    case SB_VALUE_BIGINT:
      return sqlite3_bind_int64 (statement, index, value->integer);
    case SB_VALUE_STRING:
      return sqlite3_bind_text64 (statement, index, value->data, value->length, SQLITE_TRANSIENT,
                                  SQLITE_UTF8);
    case SB_VALUE_BYTES:
      return sqlite3_bind_blob64 (statement, index, value->length > 0 ? value->data : "",
                                  value->length, SQLITE_TRANSIENT);
    default:
      return sqlite3_bind_null (statement, index);
    }
}

static SbValue
native_bind (const SbValue *args)
{
  return sb_sqlite_check (NULL, bind (sb_object_of (args[0]), (int) args[1].number, &args[2]));
}

static SbValue
native_step (const SbValue *args)
{
  sqlite3_stmt *statement = sb_object_of (args[0]);
  int result = sqlite3_step (statement);
  SbValue failure;

  if (result == SQLITE_ROW || result == SQLITE_DONE)
    return sb_value_number (sqlite3_data_count (statement));

  /* A statement that found the database busy would otherwise keep its locks. */
  failure = sb_sqlite_fail (sqlite3_db_handle (statement), result);
  sqlite3_reset (statement);
  return failure;
}

/* A statement that writes and gives rows commits here, and that can fail. */
static SbValue
native_reset (const SbValue *args)
{
  sqlite3_stmt *statement = sb_object_of (args[0]);
  SbValue outcome = sb_sqlite_check (sqlite3_db_handle (statement), sqlite3_reset (statement));

  if (args[1].number != 0)
    sqlite3_clear_bindings (statement);
  return outcome;
}

/* The value is "unprotected", which matters only where threads share a connection. */
static SbValue
native_column (const SbValue *args)
{
  return sb_sqlite_value (sqlite3_column_value (sb_object_of (args[0]), (int) args[1].number),
                          args[2].number != 0);
}

static SbValue
native_count (const SbValue *args)
{
  sqlite3_stmt *statement = sb_object_of (args[0]);

  return sb_value_number (args[1].number == 0 ? sqlite3_column_count (statement)
                                              : sqlite3_bind_parameter_count (statement));
}

static SbValue
native_name (const SbValue *args)
{
  static const char *(*const getters[]) (sqlite3_stmt *, int) = {
    sqlite3_column_name,       sqlite3_bind_parameter_name,  sqlite3_column_origin_name,
    sqlite3_column_table_name, sqlite3_column_database_name, sqlite3_column_decltype,
  };

  return sb_sqlite_string (
      getters[(int) args[1].number](sb_object_of (args[0]), (int) args[2].number));
}

static SbValue
native_source (const SbValue *args)
{
  sqlite3_stmt *statement = sb_object_of (args[0]);
  char *expanded = args[1].number != 0 ? sqlite3_expanded_sql (statement) : NULL;
  const char *text = args[1].number != 0 ? expanded : sqlite3_sql (statement);
  char *copy = text != NULL ? g_utf8_make_valid (text, -1) : NULL;

  sqlite3_free (expanded);
  return copy != NULL ? sb_value_data (SB_VALUE_STRING, copy, strlen (copy), copy)
                      : sb_sqlite_fail (NULL, SQLITE_TOOBIG);
}

const SbNative sb_sqlite_statement_natives[] = {
  { "sqlitePrepare", "hs", native_prepare },
  { "sqliteBind", "hnv", native_bind },
  { "sqliteStep", "h", native_step },
  { "sqliteReset", "hn", native_reset },
  { "sqliteColumn", "hnn", native_column },
  { "sqliteCount", "hn", native_count },
  { "sqliteName", "hnn", native_name },
  { "sqliteSource", "hn", native_source },
  { NULL, NULL, NULL },
};
