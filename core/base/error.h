/* SPDX-License-Identifier: MIT */

#pragma once

#include <glib.h>

#define SB_ERROR (sb_error_quark ())

/* The codes that users see at the start of an error's text. */
typedef enum
{
  SB_ERROR_INVALID_TOOL,
  SB_ERROR_INVALID_ARGUMENTS,
  SB_ERROR_INVALID_CONFIG,
  SB_ERROR_NOT_FOUND,
  SB_ERROR_PERMISSION_DENIED,
  SB_ERROR_NETWORK_DENIED,
  SB_ERROR_SETTINGS_REQUIRED,
  SB_ERROR_APPROVAL_REQUIRED,
  SB_ERROR_TIMEOUT,
  SB_ERROR_MEMORY_LIMIT,
  SB_ERROR_CPU_LIMIT,
  SB_ERROR_TOO_LARGE,
  SB_ERROR_BUSY,
  SB_ERROR_CANCELLED,
  SB_ERROR_INTERRUPTED,
  SB_ERROR_TOOL_ERROR,
  SB_ERROR_SANDBOX_UNAVAILABLE,
  SB_ERROR_INTERNAL,
} SbError;

GQuark sb_error_quark (void);

/* For files. The code is an errno, and the message, which may be empty, only
 * adds advice: the caller knows the path and the operation. */
#define SB_ERRNO (sb_errno_quark ())
GQuark sb_errno_quark (void);

/* The code of @error, such as "not_found" or "ENOENT". Other domains are "internal_error". */
const char *sb_error_code (const GError *error);

/* The reverse of sb_error_code(). */
GError *sb_error_new_from_code (const char *code, const char *message);

/* An unknown @code gives @fallback. */
SbError sb_error_from_code (const char *code, SbError fallback);

/* These set @error and return FALSE, so that a failure is one statement. */
gboolean sb_fail (GError **error, SbError code, const char *format, ...) G_GNUC_PRINTF (3, 4);
gboolean sb_fail_errno (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

gboolean sb_fail_with_errno (GError **error, int code, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* Takes @failure, which may be NULL, and passes it on. Returns TRUE if there is none. */
gboolean sb_propagate (GError *failure, GError **error);

/* Turns a system call's negative @result into an SB_ERRNO error. */
gboolean sb_check_call (gssize result, GError **error);

/* Outside text, cut to a length that suits a message. */
char *sb_excerpt (const char *text);
