/* SPDX-License-Identifier: MIT */

#include "daemon/policy/result.h"

#include <math.h>
#include <string.h>

#include "base/bounds.h"
#include "base/json-writer.h"
#include "base/schema.h"
#include "daemon/policy/resources.h"

#define MAX_BLOCKS 10000
#define MAX_PROGRESS_MESSAGE_CHARS 1000

static gboolean
check_base64 (SbJson json, const char *name, GError **error)
{
  static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  g_autofree char *text = sb_json_to_string (json);
  gsize length = text != NULL ? strspn (text, alphabet) : 0;
  const char *padding = text != NULL ? text + length : "";

  if (length % 4 != 1 &&
      (*padding == '\0' || g_str_equal (padding, &"===="[length % 4 ? length % 4 : 4])))
    return TRUE;

  return sb_fail (error, SB_ERROR_TOOL_ERROR,
                  "The data of %s must be plain base64, with no \"data:\" prefix or line breaks.",
                  name);
}

static gboolean
check_block (SbJson schemas, SbJson block, const char *name, GError **error)
{
  g_autofree char *type = sb_json_get_string (block, "type");
  SbJson data, resource, text, blob;

  if (!sb_schema_check (sb_json_get (schemas, type), block, name, SB_ERROR_TOOL_ERROR, error))
    return FALSE;
  if (g_str_equal (type, "text") || g_str_equal (type, "resource_link"))
    return TRUE;

  sb_json_unpack (block, "data", &data, "resource", &resource, NULL);
  if (!g_str_equal (type, "resource"))
    return check_base64 (data, name, error);

  sb_json_unpack (resource, "text", &text, "blob", &blob, NULL);
  if (text.text == NULL && blob.text == NULL)
    return sb_fail (error, SB_ERROR_TOOL_ERROR, "%s.resource needs a text or a blob.", name);

  return check_base64 (blob, name, error);
}

gboolean
sb_result_check (SbJson result, gboolean *is_error, GError **error)
{
  SbJson schema, block_schemas, content, structured, flag, block;
  gsize index = 0;

  /* The result's own object is not part of the tool's value. */
  if (result.length > SB_MAX_PAYLOAD_BYTES || sb_json_exceeds_depth (result, SB_MAX_JSON_DEPTH + 1))
    return sb_fail (error, SB_ERROR_TOO_LARGE, "A result may be at most %zu MB and %d levels deep.",
                    SB_MAX_PAYLOAD_BYTES / SB_MIB, SB_MAX_JSON_DEPTH);

  sb_json_unpack (sb_resource_json ("schemas/result.json"), "result", &schema, "blocks",
                  &block_schemas, NULL);
  sb_json_unpack (result, "content", &content, "structuredContent", &structured, "isError", &flag,
                  NULL);
  if (sb_json_count (content) > MAX_BLOCKS || sb_json_count (result) > 3)
    return sb_fail (error, SB_ERROR_TOO_LARGE,
                    "A result may have %d content blocks. Join their text.", MAX_BLOCKS);
  if (content.text == NULL && structured.text == NULL)
    return sb_fail (error, SB_ERROR_TOOL_ERROR, "The result has no content.");
  if (!sb_schema_check (schema, result, "result", SB_ERROR_TOOL_ERROR, error))
    return FALSE;
  for (SbJsonIter iter = sb_json_iter (content); sb_json_next (&iter, NULL, &block);)
    {
      g_autofree char *name = g_strdup_printf ("result.content[%zu]", index++);

      if (!check_block (block_schemas, block, name, error))
        return FALSE;
    }

  *is_error = sb_json_is_true (flag);
  return TRUE;
}

static gboolean
is_plain_number (SbJson json)
{
  return json.length < G_ASCII_DTOSTR_BUF_SIZE && isfinite (sb_json_to_double (json, NAN));
}

char *
sb_result_read_progress (SbJson event)
{
  g_autofree char *short_message = NULL;
  SbJson progress, total, message;
  GString *out;

  sb_json_unpack (event, "progress", &progress, "total", &total, "message", &message, NULL);
  if (!is_plain_number (progress))
    return NULL;

  short_message = sb_json_string_slice (message, 0, MAX_PROGRESS_MESSAGE_CHARS);
  out = sb_json_new ('{');
  sb_json_add (out, "progress", progress);
  sb_json_add (out, "total", is_plain_number (total) ? total : SB_JSON_NONE);
  sb_json_add (out, "message", sb_json_of (short_message));
  return sb_json_end (out);
}
