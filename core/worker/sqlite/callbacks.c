/* SPDX-License-Identifier: MIT */

/* Where SQLite calls JavaScript. Each function there has a number, and
 * js/modules/sqlite-callbacks.js finds it by that. */

#include <time.h>

#include "worker/sqlite/binding.h"

/* sqlite-callbacks.js has the same numbers. */
#define LOCAL_TIME_ID 0

typedef enum
{
  STEP,
  INVERSE,
  VALUE,
  FINAL,
} Stage;

static int
ask (SbValue *args, gsize n_args, int on_failure)
{
  SbValue result = sb_sqlite_call_back (args, n_args);

  g_free (result.owned);
  return result.type == SB_VALUE_NUMBER ? (int) result.number : on_failure;
}

static void
set_result (sqlite3_context *context, const SbValue *value)
{
  if (value->type == SB_VALUE_NUMBER)
    sqlite3_result_double (context, value->number);
  else if (value->type == SB_VALUE_BIGINT)
    sqlite3_result_int64 (context, value->integer);
  else if (value->type == SB_VALUE_STRING)
    sqlite3_result_text64 (context, value->data, value->length, SQLITE_TRANSIENT, SQLITE_UTF8);
  else if (value->type == SB_VALUE_BYTES)
    sqlite3_result_blob64 (context, value->length > 0 ? value->data : "", value->length,
                           SQLITE_TRANSIENT);
  else if (value->type == SB_VALUE_ERROR)
    sqlite3_result_error (context, "A user-defined function failed", -1);
}

/* Integers go as BigInts, which JavaScript turns into numbers unless they are wanted. */
static void
call_function (sqlite3_context *context, Stage stage, double group, int n_values,
               sqlite3_value **values)
{
  g_autofree SbValue *args = g_new (SbValue, 3 + n_values);
  SbValue result;

  args[0] = sb_value_number (GPOINTER_TO_UINT (sqlite3_user_data (context)));
  args[1] = sb_value_number (stage);
  args[2] = sb_value_number (group);
  for (int i = 0; i < n_values; i++)
    args[3 + i] = sb_sqlite_value (values[i], TRUE);

  result = sb_sqlite_call_back (args, 3 + n_values);
  set_result (context, &result);
  g_free (result.owned);
}

/* A number for the rows that are being aggregated. */
static double
get_group (sqlite3_context *context)
{
  static double last_group;
  double *group = sqlite3_aggregate_context (context, sizeof *group);

  if (group == NULL)
    sb_sqlite_fail (NULL, SQLITE_NOMEM);
  else if (*group == 0)
    *group = ++last_group;
  return group != NULL ? *group : 0;
}

static void
on_scalar (sqlite3_context *context, int n_values, sqlite3_value **values)
{
  call_function (context, VALUE, 0, n_values, values);
}

static void
on_step (sqlite3_context *context, int n_values, sqlite3_value **values)
{
  call_function (context, STEP, get_group (context), n_values, values);
}

static void
on_inverse (sqlite3_context *context, int n_values, sqlite3_value **values)
{
  call_function (context, INVERSE, get_group (context), n_values, values);
}

static void
on_value (sqlite3_context *context)
{
  call_function (context, VALUE, get_group (context), 0, NULL);
}

static void
on_final (sqlite3_context *context)
{
  call_function (context, FINAL, get_group (context), 0, NULL);
}

static gpointer
to_id (SbValue value)
{
  return GUINT_TO_POINTER ((guint) value.number);
}

static SbValue
native_function (const SbValue *args)
{
  sqlite3 *db = sb_db_of (args[0]);

  return sb_sqlite_check (db, sqlite3_create_function (db, args[1].data, (int) args[2].number,
                                                       SQLITE_UTF8 | (int) args[3].number,
                                                       to_id (args[4]), on_scalar, NULL, NULL));
}

static SbValue
native_aggregate (const SbValue *args)
{
  sqlite3 *db = sb_db_of (args[0]);
  const gboolean is_window = args[5].number != 0;

  return sb_sqlite_check (
      db, sqlite3_create_window_function (db, args[1].data, (int) args[2].number,
                                          SQLITE_UTF8 | (int) args[3].number, to_id (args[4]),
                                          on_step, on_final, is_window ? on_value : NULL,
                                          is_window ? on_inverse : NULL, NULL));
}

static int
on_authorize (void *id, int action, const char *first, const char *second, const char *database,
              const char *trigger)
{
  SbValue args[] = { sb_value_number (GPOINTER_TO_UINT (id)),
                     sb_value_number (action),
                     sb_sqlite_string (first),
                     sb_sqlite_string (second),
                     sb_sqlite_string (database),
                     sb_sqlite_string (trigger) };

  return ask (args, G_N_ELEMENTS (args), SQLITE_DENY);
}

static SbValue
native_authorize (const SbValue *args)
{
  return sb_sqlite_check (NULL, sqlite3_set_authorizer (sb_db_of (args[0]),
                                                        args[1].number != 0 ? on_authorize : NULL,
                                                        to_id (args[1])));
}

static int
on_table (void *id, const char *table)
{
  SbValue args[] = { sb_value_number (GPOINTER_TO_UINT (id)), sb_sqlite_string (table) };

  return ask (args, G_N_ELEMENTS (args), FALSE);
}

static int
on_conflict (void *id, int kind, sqlite3_changeset_iter *change)
{
  SbValue args[] = { sb_value_number (GPOINTER_TO_UINT (id)), sb_value_number (kind) };

  return ask (args, G_N_ELEMENTS (args), SQLITE_CHANGESET_ABORT);
}

/* It is copied, since a callback could change or detach the array. */
static SbValue
native_apply_changeset (const SbValue *args)
{
  g_autofree void *changeset = NULL;
  int result;

  if (args[1].length > G_MAXINT)
    return sb_sqlite_fail (NULL, SQLITE_TOOBIG);

  changeset = g_memdup2 (args[1].data, args[1].length);
  result = sqlite3changeset_apply (sb_db_of (args[0]), (int) args[1].length, changeset, on_table,
                                   on_conflict, to_id (args[2]));
  return result == SQLITE_OK || result == SQLITE_ABORT ? sb_value_number (result == SQLITE_OK)
                                                       : sb_sqlite_fail (NULL, result);
}

/* As localtime_r(), but with 0 for success. */
static int
get_local_time (const void *utc, void *fields)
{
  SbValue args[] = { sb_value_number (LOCAL_TIME_ID),
                     sb_value_number ((double) *(const time_t *) utc) };
  int offset_s = ask (args, G_N_ELEMENTS (args), G_MININT);
  gint64 day_s = G_TIME_SPAN_DAY / G_TIME_SPAN_SECOND;
  g_autoptr (GDateTime) local =
      ABS ((gint64) offset_s) < day_s
          ? g_date_time_new_from_unix_utc (*(const time_t *) utc + offset_s)
          : NULL;

  if (local == NULL)
    return -1;

  *(struct tm *) fields = (struct tm){ .tm_year = g_date_time_get_year (local) - 1900,
                                       .tm_mon = g_date_time_get_month (local) - 1,
                                       .tm_mday = g_date_time_get_day_of_month (local),
                                       .tm_hour = g_date_time_get_hour (local),
                                       .tm_min = g_date_time_get_minute (local),
                                       .tm_sec = g_date_time_get_second (local) };
  return 0;
}

/* libc has no rules here, so 'localtime' would be UTC. This is the only hook that SQLite has. */
void
sb_sqlite_use_engine_time_zone (void)
{
  sqlite3_test_control (SQLITE_TESTCTRL_LOCALTIME_FAULT, 2, get_local_time);
}

const SbNative sb_sqlite_callback_natives[] = {
  { "sqliteFunction", "hsnnn", native_function },
  { "sqliteAggregate", "hsnnnn", native_aggregate },
  { "sqliteAuthorize", "hn", native_authorize },
  { "sqliteApplyChangeset", "hbn", native_apply_changeset },
  { NULL, NULL, NULL },
};
