/* SPDX-License-Identifier: MIT */

/* SpiderMonkey, as far as the worker's C needs it.
 *
 * A process has one engine, on its main thread, and never shuts it down. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef enum
{
  SB_VALUE_UNDEFINED,
  SB_VALUE_NUMBER,
  SB_VALUE_BIGINT,
  SB_VALUE_STRING, /* UTF-8 */
  SB_VALUE_LATIN1, /* as a result only: a string with a character for each byte */
  SB_VALUE_UTF16,  /* as a result only: a string with a code unit for each two bytes */
  SB_VALUE_BYTES,  /* a Uint8Array */
  SB_VALUE_HANDLE, /* an object that owns a pointer */
  SB_VALUE_ERROR,  /* as a result only: throws an Error */
} SbValueType;

typedef struct
{
  SbValueType type;
  double number;
  const char *data; /* a string argument is also NUL-terminated */
  gsize length;
  gpointer owned; /* in a result: what the engine passes to g_free() afterwards */
  gpointer handle;
  GDestroyNotify free_handle;
  gint64 integer; /* of a BigInt, modulo 2^64 */
} SbValue;

#define SB_MAX_NATIVE_ARGS 10

/* A C function that built-in modules find on import.meta.native. It may call back into the
 * engine only by sb_engine_call_back(), after which its byte arguments are no longer valid. */
typedef struct
{
  const char *name;

  /* A letter for each argument: n(umber), s(tring), b(ytes), h(andle), or v(alue) for a number, a
   * BigInt, a string or bytes, with anything else as undefined. */
  const char *signature;
  SbValue (*func) (const SbValue *args);
} SbNative;

/* @natives ends with NULL, and each of its tables with a NULL name. If
 * @self_hosted is given, it receives the bytecode for SB_IMAGE_SELF_HOSTED,
 * and the image is not read. */
gboolean sb_engine_start (const SbNative *const *natives, GBytes **self_hosted, GError **error);

/* Evaluates the built-in module whose exports sb_engine_call() calls. */
gboolean sb_engine_load_main (const char *name, GError **error);

/* Calls an export, then runs promise jobs until none is left. An exception
 * that escapes is a fault of ours, and ends the process.
 * Returns: whether the export returned true */
gboolean sb_engine_call (const char *function, const SbValue *args, gsize n_args);

/* Calls an export from inside a native function, and runs no promise job.
 * Returns: its result, as a v(alue) whose `owned` the caller frees; SB_VALUE_ERROR if it threw */
SbValue sb_engine_call_back (const char *function, const SbValue *args, gsize n_args);

/* The engine's helper threads, which sb_engine_start() has started. It must not be called while
 * they are stopped. */
void sb_engine_stop_threads (void);
gboolean sb_engine_start_threads (void);

/* Collects all garbage, and gives the memory back. */
void sb_engine_shrink (void);

/* Makes garbage collection keep the heap well inside the limit. */
void sb_engine_fit_memory (guint limit_mb);

/* The bytecode of a built-in module. */
GBytes *sb_engine_compile (const char *name, GBytes *source, GError **error);

static inline SbValue
sb_value_number (double number)
{
  SbValue value = { SB_VALUE_NUMBER, number, NULL, 0, NULL };

  return value;
}

static inline SbValue
sb_value_data (SbValueType type, const char *data, gsize length, gpointer owned)
{
  SbValue value = { type, 0, data, length, owned };

  return value;
}

/* The garbage collector frees @handle, and counts @size bytes for it until then. */
static inline SbValue
sb_value_handle (gpointer handle, GDestroyNotify free_handle, gsize size)
{
  SbValue value = { SB_VALUE_HANDLE, 0, NULL, size, NULL, handle, free_handle };

  return value;
}

/* Takes @message. */
static inline SbValue
sb_value_error (char *message)
{
  return sb_value_data (SB_VALUE_ERROR, message, strlen (message), message);
}

G_END_DECLS
