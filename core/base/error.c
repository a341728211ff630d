/* SPDX-License-Identifier: MIT */

#include "base/error.h"

#include <errno.h>
#include <string.h>

#define EXCERPT_CHARS 100

static const char *const codes[] = {
  [SB_ERROR_INVALID_TOOL] = "invalid_tool",
  [SB_ERROR_INVALID_ARGUMENTS] = "invalid_arguments",
  [SB_ERROR_INVALID_CONFIG] = "invalid_config",
  [SB_ERROR_NOT_FOUND] = "not_found",
  [SB_ERROR_PERMISSION_DENIED] = "permission_denied",
  [SB_ERROR_NETWORK_DENIED] = "network_denied",
  [SB_ERROR_SETTINGS_REQUIRED] = "settings_required",
  [SB_ERROR_APPROVAL_REQUIRED] = "approval_required",
  [SB_ERROR_TIMEOUT] = "timeout",
  [SB_ERROR_MEMORY_LIMIT] = "memory_limit",
  [SB_ERROR_CPU_LIMIT] = "cpu_limit",
  [SB_ERROR_TOO_LARGE] = "too_large",
  [SB_ERROR_BUSY] = "busy",
  [SB_ERROR_CANCELLED] = "cancelled",
  [SB_ERROR_INTERRUPTED] = "interrupted",
  [SB_ERROR_TOOL_ERROR] = "tool_error",
  [SB_ERROR_SANDBOX_UNAVAILABLE] = "sandbox_unavailable",
  [SB_ERROR_INTERNAL] = "internal_error",
};

static void
init_dataset (GError *error)
{
}

static void
copy_datum (GQuark key, gpointer ref_string, gpointer copy)
{
  g_dataset_id_set_data_full (copy, key, g_ref_string_acquire (ref_string),
                              (GDestroyNotify) g_ref_string_release);
}

static void
copy_dataset (const GError *error, GError *copy)
{
  g_dataset_foreach (error, copy_datum, copy);
}

static void
clear_dataset (GError *error)
{
  g_dataset_destroy (error);
}

/* An error of these domains owns the strings that reason.c attaches to it. Each module has its own
 * copy of this file, and the first to need a domain registers it for all. */
static GQuark
get_domain (gsize *domain, const char *name)
{
  if (g_once_init_enter (domain))
    g_once_init_leave (
        domain, g_quark_try_string (name) != 0
                    ? g_quark_try_string (name)
                    : g_error_domain_register (name, 1, init_dataset, copy_dataset, clear_dataset));
  return (GQuark) *domain;
}

GQuark
sb_error_quark (void)
{
  static gsize domain;

  return get_domain (&domain, "sunaba-error");
}

GQuark
sb_errno_quark (void)
{
  static gsize domain;

  return get_domain (&domain, "sunaba-errno");
}

GError *
sb_error_new_from_code (const char *code, const char *message)
{
  for (int number = 1; number <= EHWPOISON; number++)
    if (g_strcmp0 (strerrorname_np (number), code) == 0)
      return g_error_new_literal (SB_ERRNO, number, message);

  return g_error_new_literal (SB_ERROR, sb_error_from_code (code, SB_ERROR_INTERNAL), message);
}

const char *
sb_error_code (const GError *error)
{
  if (error->domain == SB_ERRNO && strerrorname_np (error->code) != NULL)
    return strerrorname_np (error->code);
  return codes[error->domain == SB_ERROR ? error->code : SB_ERROR_INTERNAL];
}

SbError
sb_error_from_code (const char *code, SbError fallback)
{
  for (gsize i = 0; i < G_N_ELEMENTS (codes); i++)
    if (g_str_equal (codes[i], code))
      return (SbError) i;

  return fallback;
}

gboolean
sb_fail (GError **error, SbError code, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (error, g_error_new_valist (SB_ERROR, code, format, args));
  va_end (args);
  return FALSE;
}

gboolean
sb_fail_errno (GError **error, const char *format, ...)
{
  int saved_errno = errno;
  g_autofree char *what = NULL;
  va_list args;

  va_start (args, format);
  what = g_strdup_vprintf (format, args);
  va_end (args);
  return sb_fail (error, SB_ERROR_INTERNAL, "%s: %s", what, g_strerror (saved_errno));
}

gboolean
sb_fail_with_errno (GError **error, int code, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (error, g_error_new_valist (SB_ERRNO, code, format, args));
  va_end (args);
  return FALSE;
}

gboolean
sb_propagate (GError *failure, GError **error)
{
  if (failure != NULL)
    g_propagate_error (error, failure);
  return failure == NULL;
}

gboolean
sb_check_call (gssize result, GError **error)
{
  return result >= 0 || sb_fail_with_errno (error, errno, "%s", "");
}

char *
sb_excerpt (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autofree char *start = NULL;

  if (g_utf8_strlen (valid, -1) <= EXCERPT_CHARS)
    return g_steal_pointer (&valid);

  start = g_utf8_substring (valid, 0, EXCERPT_CHARS);
  return g_strconcat (start, "…", NULL);
}
