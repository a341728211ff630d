/* SPDX-License-Identifier: MIT */

/* What the native functions of node:sqlite share. js/node/sqlite/native.js describes them. */

#pragma once

#define SQLITE_ENABLE_SESSION
#include <sqlite3.h>
#include <string.h>

#include "worker/natives.h"

typedef struct
{
  sqlite3 *db;       /* NULL once it is closed */
  GHashTable *parts; /* the SbPart that have yet to end */
} SbConnection;

/* A statement, a session or a backup. It ends with its connection at the latest. */
typedef struct
{
  SbConnection *connection;
  gpointer object; /* NULL once it has ended */
  GDestroyNotify end;
} SbPart;

/* Both take their first argument, and give a handle. */
SbValue sb_connection_wrap (sqlite3 *db);
SbValue sb_part_wrap (gpointer object, GDestroyNotify end, SbConnection *connection);

void sb_connection_close (SbConnection *connection);
void sb_connection_end_statements (SbConnection *connection);
void sb_part_end (SbPart *part);

/* The `end` of a part that is a statement. */
void sb_statement_finalize (gpointer statement);

/* Ends what the garbage collector has found. That can run a tool's functions, so the collector
 * cannot do it itself. */
void sb_sqlite_sweep (void);

/* Throws @result, with @db's message if that is given. */
SbValue sb_sqlite_fail (sqlite3 *db, int result);

/* Undefined, or as above. */
SbValue sb_sqlite_check (sqlite3 *db, int result);

/* Undefined for NULL. What is not UTF-8 becomes U+FFFD. */
SbValue sb_sqlite_text (const char *text, gsize length);
SbValue sb_sqlite_string (const char *text);

/* An integer that a number cannot hold exactly is a BigInt in any case. */
SbValue sb_sqlite_integer (gint64 integer, gboolean as_bigint);
SbValue sb_sqlite_value (sqlite3_value *value, gboolean as_bigint);

/* As sb_engine_call_back(), for the function whose number is the first argument. Frees what the
 * arguments own. */
SbValue sb_sqlite_call_back (SbValue *args, gsize n_args);

/* callbacks.c */
void sb_sqlite_use_engine_time_zone (void);

static inline sqlite3 *
sb_db_of (SbValue value)
{
  return ((SbConnection *) value.handle)->db;
}

static inline gpointer
sb_object_of (SbValue value)
{
  return ((SbPart *) value.handle)->object;
}
