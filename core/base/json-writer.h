/* SPDX-License-Identifier: MIT */

/* Writes JSON into a GString. Commas are added as needed.
 *
 * @key names a member; pass NULL for an array's item or the outermost value. */

#pragma once

#include "base/json.h"

/* A new string that holds "{" or "[", to be ended with sb_json_close(). */
GString *sb_json_new (char bracket);

void sb_json_open (GString *out, const char *key, char bracket);
void sb_json_close (GString *out, char bracket);

/* An absent value or a NULL string adds nothing. */
void sb_json_add (GString *out, const char *key, SbJson value);
void sb_json_add_string (GString *out, const char *key, const char *value);

/* Takes any bytes. What is not UTF-8 becomes U+FFFD. */
void sb_json_add_text (GString *out, const char *key, const char *text, gsize length);
void sb_json_add_strv (GString *out, const char *key, const char *const *values);
void sb_json_add_int (GString *out, const char *key, gint64 value);
/* Infinity and NaN become null. */
void sb_json_add_double (GString *out, const char *key, double value);
void sb_json_add_boolean (GString *out, const char *key, gboolean value);

/* As Date's toISOString() gives it. */
void sb_json_add_time (GString *out, const char *key, gint64 unix_ms);

/* Copies one member of another object, or all of them. */
void sb_json_add_member (GString *out, SbJson key, SbJson value);
void sb_json_add_members (GString *out, SbJson container);

/* Adds @json's text as a string. */
void sb_json_add_quoted (GString *out, const char *key, SbJson json);

/* An object of strings, from pairs of a key and a value. NULL values are left out. */
char *sb_json_object (const char *first_key, ...) G_GNUC_NULL_TERMINATED;

/* An object with one integer. */
char *sb_json_object_of_int (const char *key, gint64 value);

/* Closes the object or array that sb_json_new() opened, and gives a view of it. */
SbJson sb_json_finish (GString *out);

/* The same, but takes @out, and gives its text. */
char *sb_json_end (GString *out);
