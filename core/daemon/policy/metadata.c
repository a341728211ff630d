/* SPDX-License-Identifier: MIT */

#include "daemon/policy/metadata.h"

#include <string.h>

#include "base/bounds.h"
#include "base/json-writer.h"
#include "base/schema.h"
#include "base/typos.h"
#include "daemon/policy/resources.h"

/* The plugin that a type brings counts towards the run's memory. */
#define TYPED_MEMORY_MB 512

SbLimits
sb_limits_default (void)
{
  return (SbLimits){ .timeout_ms = 300000, .memory_mb = 256, .cpu_percent = 95 };
}

/* A misspelled key would silently leave a limit or a permission at its default. A key that
 * is close to ordinary words, as accounts is to counts and amounts, is not checked. */
static gboolean
check_spelling (SbJson known_keys, SbJson metadata, GError **error)
{
  SbJson key, known, value;

  for (SbJsonIter keys = sb_json_iter (metadata); sb_json_next (&keys, &key, &value);)
    {
      g_autofree char *written = sb_json_to_string (key);

      if (sb_json_get (known_keys, written).text != NULL)
        continue;

      for (SbJsonIter iter = sb_json_iter (known_keys); sb_json_next (&iter, &known, &value);)
        {
          g_autofree char *meant = sb_json_to_string (known);

          if (sb_is_near_miss (written, meant) &&
              sb_json_get (value, "hasCommonNeighbors").text == NULL)
            return sb_fail (error, SB_ERROR_INVALID_TOOL, "metadata.%s is misspelled. Write %s.",
                            written, meant);
        }
    }

  return TRUE;
}

static gboolean
check_name (SbJson json, GError **error)
{
  g_autofree char *name = sb_json_to_string (json);

  if (name != NULL && strspn (name, "abcdefghijklmnopqrstuvwxyz0123456789_") != strlen (name))
    return sb_fail (error, SB_ERROR_INVALID_TOOL,
                    "metadata.name \"%s\" may hold only lowercase letters, digits and underscores.",
                    name);

  return TRUE;
}

static gboolean
check (SbJson json, GError **error)
{
  SbJson schema = sb_resource_json ("schemas/metadata.json");

  if (json.length > SB_MAX_METADATA_BYTES || sb_json_exceeds_depth (json, SB_MAX_JSON_DEPTH))
    return sb_fail (
        error, SB_ERROR_TOO_LARGE,
        "metadata may be at most %zu KB and %d levels deep. Keep data in a constant of its own.",
        SB_MAX_METADATA_BYTES / SB_KIB, SB_MAX_JSON_DEPTH);

  return sb_schema_check (schema, json, "metadata", SB_ERROR_INVALID_TOOL, error) &&
         check_spelling (sb_json_get (schema, "properties"), json, error) &&
         check_name (sb_json_get (json, "name"), error);
}

static char *
assume_type (SbJson json, const char *type)
{
  GString *out = sb_json_new ('{');

  sb_json_add_string (out, "type", sb_json_get (json, "type").text == NULL ? type : NULL);
  sb_json_add_members (out, json);
  return sb_json_end (out);
}

SbMetadata *
sb_metadata_new (SbJson json, const char *type, GError **error)
{
  SbLimits defaults = sb_limits_default ();
  SbJson name, timeout, memory, cpu, concurrency;
  g_autofree char *text = NULL;
  SbMetadata *metadata;
  SbGrant *grant;

  if (sb_json_type (json) == SB_JSON_NULL)
    json = sb_json_of ("{}");
  if (!check (json, error))
    return NULL;

  text = type != NULL ? assume_type (json, type) : sb_json_dup (json);
  if ((grant = sb_grant_new (sb_json_of (text), error)) == NULL)
    return NULL;
  if (grant->type != NULL)
    defaults.memory_mb = TYPED_MEMORY_MB;

  sb_json_unpack (json, "name", &name, "defaultTimeout", &timeout, "memoryLimit", &memory,
                  "cpuThreshold", &cpu, "concurrency", &concurrency, NULL);

  metadata = g_new0 (SbMetadata, 1);
  metadata->json = g_steal_pointer (&text);
  metadata->name = sb_json_to_string (name);
  metadata->grant = grant;
  metadata->limits.timeout_ms = sb_json_to_int (timeout, defaults.timeout_ms);
  metadata->limits.memory_mb = sb_json_to_int (memory, defaults.memory_mb);
  metadata->limits.cpu_percent = sb_json_to_int (cpu, defaults.cpu_percent);
  metadata->sets_memory = memory.text != NULL;
  metadata->concurrency = MIN (sb_json_to_int (concurrency, 0), G_MAXINT);
  return metadata;
}

void
sb_metadata_free (SbMetadata *metadata)
{
  sb_grant_unref (metadata->grant);
  g_free (metadata->name);
  g_free (metadata->json);
  g_free (metadata);
}

gboolean
sb_setting_is_secret (SbJson property)
{
  SbJson key, value;

  for (SbJsonIter iter = sb_json_iter (property); sb_json_next (&iter, &key, &value);)
    if ((sb_json_equals (key, "format") && sb_json_equals (value, "password")) ||
        sb_json_equals (key, "$ref") || sb_setting_is_secret (value))
      return TRUE;

  return FALSE;
}
