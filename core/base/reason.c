/* SPDX-License-Identifier: MIT */

#include "base/reason.h"

#include "base/json-writer.h"

#define KEY "sunaba-reason"

static void
attach (gconstpointer error, SbJson reason)
{
  if (reason.text != NULL)
    g_dataset_set_data_full (error, KEY, g_ref_string_new_len (reason.text, (gssize) reason.length),
                             (GDestroyNotify) g_ref_string_release);
}

SbJson
sb_reason_of (gconstpointer error)
{
  return sb_json_of (error != NULL ? g_dataset_get_data (error, KEY) : NULL);
}

gboolean
sb_has_reason (gconstpointer error, SbReason reason)
{
  return sb_json_equals (sb_json_get (sb_reason_of (error), "name"), reason.name);
}

gboolean
sb_explain_as (GError **error, SbJson reason)
{
  if (error == NULL || *error == NULL || reason.text == NULL || sb_reason_of (*error).text != NULL)
    return FALSE;

  /* Only our own domains drop their dataset as they are freed. */
  if ((*error)->domain != SB_ERROR && (*error)->domain != SB_ERRNO)
    {
      g_autoptr (GError) foreign = g_steal_pointer (error);

      sb_fail (error, SB_ERROR_INTERNAL, "%s", foreign->message);
    }

  attach (*error, reason);
  return FALSE;
}

gboolean
sb_explain (GError **error, SbReason reason)
{
  g_autofree char *json = sb_json_object ("name", reason.name, "subject", reason.subject, NULL);

  return sb_explain_as (error, sb_json_of (json));
}

GError *
sb_error_new_for (SbReason reason, SbError code, const char *format, ...)
{
  GError *error;
  va_list args;

  va_start (args, format);
  error = g_error_new_valist (SB_ERROR, code, format, args);
  va_end (args);
  sb_explain (&error, reason);
  return error;
}

gboolean
sb_fail_for (GError **error, SbReason reason, SbError code, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (error, g_error_new_valist (SB_ERROR, code, format, args));
  va_end (args);
  return sb_explain (error, reason);
}

gboolean
sb_fail_with_errno_for (GError **error, SbReason reason, int code, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (error, g_error_new_valist (SB_ERRNO, code, format, args));
  va_end (args);
  return sb_explain (error, reason);
}

SbFailure *
sb_failure_new (const GError *error)
{
  SbFailure *failure = g_new (SbFailure, 1);

  *failure = (SbFailure){ sb_error_code (error), error->message };
  attach (failure, sb_reason_of (error));
  return failure;
}

void
sb_failure_free (SbFailure *failure)
{
  g_dataset_destroy (failure);
  g_free (failure);
}

GError *
sb_error_from_failure (const sunaba_error *failure)
{
  GError *error = failure != NULL ? sb_error_new_from_code (failure->code, failure->message) : NULL;

  sb_explain_as (&error, sb_reason_of (failure));
  return error;
}

GError *
sb_error_from_frame (const SbFrame *frame)
{
  g_autofree char *message = sb_json_to_string (frame->body);
  GError *error = sb_error_new_from_code (frame->name, message);

  if (frame->data_length > 0)
    attach (error, sb_json_view (frame->data, frame->data_length));
  return error;
}
