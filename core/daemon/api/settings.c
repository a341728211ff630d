/* SPDX-License-Identifier: MIT */

/* The methods by which the user, and only the user, manages a tool's settings. */

#include <string.h>

#include "base/bounds.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "base/schema.h"
#include "daemon/api/api.h"
#include "daemon/run/evaluation.h"
#include "daemon/store/tools.h"
#include "daemon/trust/approval.h"
#include "daemon/trust/vault.h"

/* Returns the tool's settingsSchema. */
static char *
find_schema (SbRunner *runner, SbJson params, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  SbTool tool;
  g_autoptr (SbQuery) query = sb_tools_find (runner->store, name, &tool, error);
  SbJson schema = query != NULL ? sb_json_get (tool.metadata, "settingsSchema") : SB_JSON_NONE;

  if (query == NULL)
    return NULL;

  return schema.text != NULL ? sb_json_dup (schema) : g_strdup ("{}");
}

static SbJson
get_property (const char *schema, const char *key)
{
  return sb_json_get (sb_json_get (sb_json_of (schema), "properties"), key);
}

/* What was typed is a string, unless the schema wants something else and it is JSON. */
static char *
interpret (SbJson property, SbJson typed)
{
  g_autofree char *text = sb_json_to_string (typed);
  SbJson type, choices, value;

  sb_json_unpack (property, "type", &type, "enum", &choices, NULL);
  if ((type.text == NULL && choices.text == NULL) || sb_json_equals (type, "string") ||
      sb_json_contains (type, "string") || sb_json_contains (choices, text) ||
      !sb_json_parse (text, strlen (text), SB_MAX_JSON_DEPTH / 2, &value, NULL))
    value = typed;

  return sb_json_dup (value);
}

static void
on_stored (SbJson entries, const GError *error, gpointer call)
{
  sb_call_answer (call, sb_json_of ("{}"), error);
}

/* The secret is for the source that the user was asked about. If there are
 * others, entering one does not hand those to changed code. */
static gboolean
bind_secret (SbRunner *runner, const SbSubject *subject, const char *key, GError **error)
{
  SbVaultContent others;

  return sb_vault_survey (runner->trust->vault, subject->name, key, &others, error) &&
         sb_approval_bind_secrets (runner->trust, subject, others != SB_VAULT_HAS_SECRETS, error);
}

static gboolean
store (SbRunner *runner, SbCall *call, GError **error)
{
  SbJson params = sb_call_get_params (call);
  g_autofree char *name = sb_json_get_string (params, "name");
  g_autofree char *key = sb_json_get_string (params, "key");
  g_autofree char *schema = find_schema (runner, params, error);
  SbJson property = get_property (schema, key);
  g_autofree char *value = interpret (property, sb_json_get (params, "value"));
  g_autoptr (SbSubject) subject =
      schema != NULL ? sb_subject_find (runner->trust, name, error) : NULL;

  if (subject == NULL)
    return FALSE;
  if (!sb_json_equals (sb_json_get (params, "digest"), subject->digest))
    return sb_fail_for (error, SB_REASON ("tool-changed", name), SB_ERROR_BUSY,
                        "%s was changed while you typed. Look at it, and try again.", name);
  if (sb_setting_is_secret (property) && !bind_secret (runner, subject, key, error))
    return FALSE;

  sb_vault_write (runner->trust->vault, name, NULL, SB_SPACE_SETTINGS, key,
                  sb_setting_is_secret (property), sb_json_of (value), on_stored, call);
  return TRUE;
}

static void
on_checked (SbCall *call, SbJson result, SbJson lock, const GError *failure, gpointer user_data)
{
  SbRunner *runner = user_data;
  g_autoptr (GError) error = NULL;

  /* The first line speaks of arguments and an inputSchema. */
  if (g_error_matches (failure, SB_ERROR, SB_ERROR_INVALID_ARGUMENTS))
    {
      g_autoptr (GString) problems = g_string_new (strchr (failure->message, '\n'));

      g_string_replace (problems, "\narguments.", "\n", 0);
      sb_fail_for (&error, SB_REASON ("setting-refused"), SB_ERROR_INVALID_ARGUMENTS,
                   "The value does not match the tool's settingsSchema:%s", problems->str);
    }

  if (failure != NULL || !store (runner, call, &error))
    sb_call_return_error (call, error != NULL ? error : failure);
}

static gboolean
settings_set (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  g_autoptr (GString) partial = sb_json_new ('{');
  g_autoptr (GString) arguments = sb_json_new ('{');
  g_autofree char *key = sb_json_get_string (params, "key");
  g_autofree char *schema = find_schema (runner, params, error);
  g_autofree char *value = interpret (get_property (schema, key), sb_json_get (params, "value"));

  if (schema == NULL || !sb_config_refresh (runner->config, error))
    return FALSE;
  if (get_property (schema, key).text == NULL)
    return sb_fail (
        error, SB_ERROR_NOT_FOUND,
        "The tool has no setting \"%s\". \"sunaba settings list\" shows those that it has.", key);

  /* One value is checked, so nothing that speaks of the others applies. */
  sb_json_add (partial, "properties", sb_json_get (sb_json_of (schema), "properties"));
  sb_json_add (partial, "$defs", sb_json_get (sb_json_of (schema), "$defs"));
  sb_json_add (partial, "definitions", sb_json_get (sb_json_of (schema), "definitions"));
  sb_json_add (arguments, key, sb_json_of (value));
  return sb_evaluate_schema (&runner->engine, call, sb_json_finish (partial),
                             sb_json_finish (arguments), on_checked, runner, error);
}

static gboolean
settings_unset (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  g_autofree char *key = sb_json_get_string (params, "key");
  g_auto (GStrv) keys = sb_sealed_list_keys (runner->store, name, SB_SPACE_SETTINGS, error);

  if (keys == NULL)
    return FALSE;
  if (!g_strv_contains ((const char *const *) keys, key))
    return sb_fail (error, SB_ERROR_NOT_FOUND, "%s has no value for \"%s\".", name, key);

  sb_vault_write (runner->trust->vault, name, NULL, SB_SPACE_SETTINGS, key, FALSE, SB_JSON_NONE,
                  on_stored, call);
  return TRUE;
}

static void
write_setting (GString *out, const char *schema, const char *key, gboolean is_set)
{
  SbJson property = get_property (schema, key);

  sb_json_open (out, NULL, '{');
  sb_json_add_string (out, "key", key);
  sb_json_add (out, "description", sb_json_get (property, "description"));
  sb_json_add_boolean (out, "secret", sb_setting_is_secret (property));
  sb_json_add (out, "default",
               sb_setting_is_secret (property) ? SB_JSON_NONE : sb_json_get (property, "default"));
  sb_json_add_boolean (out, "required", sb_schema_needs (sb_json_of (schema), key));
  sb_json_add_boolean (out, "set", is_set);
  sb_json_close (out, '}');
}

static gboolean
settings_describe (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  g_autofree char *schema = find_schema (runner, params, error);
  g_auto (GStrv) stored = NULL;
  g_auto (GStrv) missing = NULL;
  g_autoptr (SbSubject) subject =
      schema != NULL ? sb_subject_find (runner->trust, name, error) : NULL;
  SbJson key, property;
  g_auto (SbNeed) need = { 0 };

  if (subject == NULL ||
      (stored = sb_sealed_list_keys (runner->store, name, SB_SPACE_SETTINGS, error)) == NULL ||
      (missing = sb_sealed_list_missing (runner->store, name, sb_json_of (schema), error)) ==
          NULL ||
      !sb_approval_needed_to_start (runner->trust, name, subject->grant, &need, error) ||
      !sb_approval_find_missing (runner->trust, subject, &need, error))
    return FALSE;

  sb_json_add_string (out, "digest", subject->digest);
  sb_json_add (out, "permissions", sb_json_of (subject->permissions));
  sb_json_add_boolean (out, "needsApproval", (need.scopes & SB_SCOPE_SECRETS) != 0);
  sb_json_add_strv (out, "missingSettings", (const char *const *) missing);
  sb_json_open (out, "settings", '[');
  for (SbJsonIter iter = sb_json_iter (sb_json_get (sb_json_of (schema), "properties"));
       sb_json_next (&iter, &key, &property);)
    {
      g_autofree char *text = sb_json_to_string (key);

      write_setting (out, schema, text, g_strv_contains ((const char *const *) stored, text));
    }

  /* Those that an earlier version had. */
  for (char **text = stored; *text != NULL; text++)
    if (get_property (schema, *text).text == NULL)
      write_setting (out, schema, *text, TRUE);

  sb_json_close (out, ']');
  return TRUE;
}

static void
on_read (SbJson entries, const GError *error, gpointer call)
{
  g_autoptr (GString) values = sb_json_new ('{');
  SbJson entry, key, secret, value;

  for (SbJsonIter iter = sb_json_iter (entries); sb_json_next (&iter, NULL, &entry);)
    {
      sb_json_unpack (entry, "key", &key, "secret", &secret, "value", &value, NULL);
      if (!sb_json_is_true (secret))
        sb_json_add_member (values, key, value);
    }

  sb_call_answer (call, sb_json_finish (values), error);
}

static gboolean
settings_values (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  SbVaultContent content;

  if (!sb_vault_survey (runner->trust->vault, name, NULL, &content, error))
    return FALSE;

  if (content == SB_VAULT_EMPTY)
    sb_call_return (call, sb_json_of ("{}"));
  else
    sb_vault_read (runner->trust->vault, name, NULL, on_read, call);

  return TRUE;
}

const SbMethod sb_api_settings[] = {
  { "settings.set", SB_SLOW, G_CALLBACK (settings_set) },
  { "settings.unset", SB_SLOW, G_CALLBACK (settings_unset) },
  { "settings.describe", SB_QUICK, G_CALLBACK (settings_describe) },
  { "settings.values", SB_SLOW, G_CALLBACK (settings_values) },
  { NULL },
};
