/* SPDX-License-Identifier: MIT */

#include "worker/sqlite/binding.h"

#include <unistd.h>

#include "base/bounds.h"
#include "base/json-writer.h"
#include "base/worker-protocol.h"
#include "worker/sqlite/database-file.h"

#define MAX_SAFE_INTEGER G_GINT64_CONSTANT (9007199254740991)

/* Guesses, by which the garbage collector knows when to look. */
#define CONNECTION_BYTES (256 * SB_KIB)
#define PART_BYTES (4 * SB_KIB)

static GSList *dead_connections;
static GSList *dead_parts;
static guint depth; /* of callbacks that are running */

SbValue
sb_sqlite_call_back (SbValue *args, gsize n_args)
{
  SbValue result;

  depth++;
  result = sb_engine_call_back ("onSqliteCallback", args, n_args);
  depth--;

  for (gsize i = 0; i < n_args; i++)
    g_free (args[i].owned);
  return result;
}

void
sb_part_end (SbPart *part)
{
  g_hash_table_remove (part->connection->parts, part);
  if (part->object != NULL)
    part->end (g_steal_pointer (&part->object));
}

void
sb_statement_finalize (gpointer statement)
{
  sqlite3_finalize (statement);
}

/* Those of one @kind, or with NULL all. */
static void
end_parts (SbConnection *connection, GDestroyNotify kind)
{
  g_autoptr (GList) parts = g_hash_table_get_keys (connection->parts);

  for (GList *link = parts; link != NULL; link = link->next)
    if (kind == NULL || ((SbPart *) link->data)->end == kind)
      sb_part_end (link->data);
}

void
sb_connection_end_statements (SbConnection *connection)
{
  end_parts (connection, sb_statement_finalize);
}

void
sb_connection_close (SbConnection *connection)
{
  end_parts (connection, NULL);
  sqlite3_close_v2 (g_steal_pointer (&connection->db));
}

static void
connection_clear (gpointer data)
{
  SbConnection *connection = data;

  sb_connection_close (connection);
  g_hash_table_unref (connection->parts);
}

static void
connection_release (gpointer connection)
{
  g_rc_box_release_full (connection, connection_clear);
}

static void
part_free (gpointer data)
{
  g_autofree SbPart *part = data;

  sb_part_end (part);
  connection_release (part->connection);
}

static void
bury_connection (gpointer connection)
{
  dead_connections = g_slist_prepend (dead_connections, connection);
}

static void
bury_part (gpointer part)
{
  dead_parts = g_slist_prepend (dead_parts, part);
}

void
sb_sqlite_sweep (void)
{
  if (depth > 0)
    return;

  g_slist_free_full (g_steal_pointer (&dead_parts), part_free);
  g_slist_free_full (g_steal_pointer (&dead_connections), connection_release);
}

SbValue
sb_connection_wrap (sqlite3 *db)
{
  SbConnection *connection = g_rc_box_new (SbConnection);

  *connection = (SbConnection){ db, g_hash_table_new (NULL, NULL) };
  return sb_value_handle (connection, bury_connection, CONNECTION_BYTES);
}

SbValue
sb_part_wrap (gpointer object, GDestroyNotify end, SbConnection *connection)
{
  SbPart *part = g_new (SbPart, 1);

  *part = (SbPart){ g_rc_box_acquire (connection), object, end };
  g_hash_table_add (connection->parts, part);
  return sb_value_handle (part, bury_part, PART_BYTES);
}

SbValue
sb_sqlite_fail (sqlite3 *db, int result)
{
  const char *message = db != NULL ? sqlite3_errmsg (db) : sqlite3_errstr (result);
  const char *cause;
  const char *reason = sb_database_file_get_refusal (&cause);
  GString *json;

  result = db != NULL ? sqlite3_extended_errcode (db) : result;
  if (result == SQLITE_NOMEM || result == SQLITE_IOERR_NOMEM)
    _exit (SB_WORKER_EXIT_OUT_OF_MEMORY);

  json = sb_json_new ('{');
  sb_json_add_text (json, "message", message, strlen (message));
  sb_json_add_int (json, "errcode", result);
  sb_json_add_string (json, "errstr", sqlite3_errstr (result));
  sb_json_add_string (json, "cause", cause);
  sb_json_add_string (json, "reason", reason);
  sb_database_file_forget_refusal ();
  return sb_value_error (sb_json_end (json));
}

SbValue
sb_sqlite_check (sqlite3 *db, int result)
{
  if (result != SQLITE_OK)
    return sb_sqlite_fail (db, result);

  sb_database_file_forget_refusal ();
  return (SbValue){ SB_VALUE_UNDEFINED };
}

SbValue
sb_sqlite_text (const char *text, gsize length)
{
  const char *end = text + length;
  const char *stop;
  GString *valid;

  if (g_utf8_validate_len (text, length, NULL))
    return sb_value_data (SB_VALUE_STRING, text, length, NULL);

  /* GLib's own repair would replace U+0000 too. */
  valid = g_string_sized_new (length);
  for (; !g_utf8_validate_len (text, end - text, &stop); text = stop + 1)
    g_string_append_unichar (g_string_append_len (valid, text, stop - text),
                             *stop == '\0' ? 0 : 0xfffd);

  length = g_string_append_len (valid, text, end - text)->len;
  text = g_string_free (valid, FALSE);
  return sb_value_data (SB_VALUE_STRING, text, length, (char *) text);
}

SbValue
sb_sqlite_string (const char *text)
{
  return text != NULL ? sb_sqlite_text (text, strlen (text)) : (SbValue){ SB_VALUE_UNDEFINED };
}

SbValue
sb_sqlite_integer (gint64 integer, gboolean as_bigint)
{
  return as_bigint || integer > MAX_SAFE_INTEGER || integer < -MAX_SAFE_INTEGER
             ? (SbValue){ SB_VALUE_BIGINT, .integer = integer }
             : sb_value_number ((double) integer);
}

SbValue
sb_sqlite_value (sqlite3_value *value, gboolean as_bigint)
{
  const int type = sqlite3_value_type (value);
  const char *data;

  if (type == SQLITE_NULL)
    return (SbValue){ SB_VALUE_UNDEFINED };
  if (type == SQLITE_INTEGER)
    return sb_sqlite_integer (sqlite3_value_int64 (value), as_bigint);
  if (type == SQLITE_FLOAT)
    return sb_value_number (sqlite3_value_double (value));

  data =
      type == SQLITE_TEXT ? (const char *) sqlite3_value_text (value) : sqlite3_value_blob (value);
  if (data == NULL && (type == SQLITE_TEXT || sqlite3_value_bytes (value) > 0))
    return sb_sqlite_fail (NULL, SQLITE_NOMEM);

  return type == SQLITE_TEXT
             ? sb_sqlite_text (data, sqlite3_value_bytes (value))
             : sb_value_data (SB_VALUE_BYTES, data, sqlite3_value_bytes (value), NULL);
}
