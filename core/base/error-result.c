/* SPDX-License-Identifier: MIT */

#include "base/error-result.h"

#include "base/error.h"
#include "base/json-writer.h"

GString *
sb_error_to_result (const GError *error)
{
  g_autofree char *text = g_strdup_printf ("%s: %s", sb_error_code (error), error->message);
  g_autofree char *block = sb_json_object ("type", "text", "text", text, NULL);
  GString *result = sb_json_new ('{');

  sb_json_open (result, "content", '[');
  sb_json_add (result, NULL, sb_json_of (block));
  sb_json_close (result, ']');
  sb_json_add_boolean (result, "isError", TRUE);
  sb_json_close (result, '}');
  return result;
}
