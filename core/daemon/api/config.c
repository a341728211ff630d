/* SPDX-License-Identifier: MIT */

#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/api/api.h"
#include "daemon/loader/broadcast.h"
#include "daemon/loader/plugins.h"

static gboolean
config_list (SbPlugins *plugins, SbCall *call, SbJson params, GString *out, GError **error)
{
  if (!sb_config_refresh (plugins->env.config, error))
    return FALSE;

  sb_json_open (out, "keys", '[');
  sb_config_describe (plugins->env.config, out);
  sb_json_close (out, ']');
  return TRUE;
}

static gboolean
config_get (SbPlugins *plugins, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *key = sb_json_get_string (params, "key");

  if (!sb_config_check_key (plugins->env.config, key, error) ||
      !sb_config_refresh (plugins->env.config, error))
    return FALSE;

  sb_json_add_string (out, "value", sb_config_get (plugins->env.config, key));
  return TRUE;
}

/* Whether a plugin's start depends on @key or its neighbours. */
static gboolean
concerns_start (SbPlugins *plugins, const char *key)
{
  g_autofree char *id = g_strndup (key, strcspn (key, "."));
  SbPlugin *plugin = sb_plugins_lookup (plugins, id);
  SbJson method;

  for (SbJsonIter iter =
           sb_json_iter (plugin != NULL ? sb_plugin_get (plugin, "methods") : SB_JSON_NONE);
       sb_json_next (&iter, NULL, &method);)
    if (sb_json_equals (sb_json_get (method, "role"), "start"))
      return TRUE;

  return FALSE;
}

static void
on_restarted (SbJson results, const GError *error, gpointer call)
{
  g_autofree char *text =
      error != NULL ? g_strconcat ("The key is saved. ", error->message, NULL) : NULL;

  if (error != NULL)
    sb_call_finish (call, NULL, &(sunaba_error){ sb_error_code (error), text });
  else
    sb_call_return (call, results);
}

typedef struct Trial Trial;

/* @problem names the key, or is NULL. */
typedef void Verdict (Trial *trial, const sunaba_error *problem);

struct Trial
{
  SbPlugins *plugins;
  SbCall *call;
  char *key;
  char *value;
  Verdict *verdict;
};

static void
on_tried (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  g_autofree Trial *trial = user_data;

  trial->verdict (trial, error);
  g_free (trial->key);
  g_free (trial->value);
}

/* Asks the part that uses @key whether it could work with @value, which may be NULL. */
static void
try_value (SbPlugins *plugins, SbCall *call, const char *key, const char *value, Verdict *verdict)
{
  static const sunaba_listener listener = { .done = on_tried };
  SbJson description = sb_config_get_description (plugins->env.config, key);
  g_autofree char *method = sb_json_get_string (description, "check");
  g_autofree char *params = sb_json_object ("key", key, "value", value, NULL);
  Trial *trial = g_new (Trial, 1);

  *trial = (Trial){ plugins, call, g_strdup (key), g_strdup (value), verdict };
  if (method != NULL && value != NULL && *value != '\0')
    sb_bus_call_as_daemon (plugins->env.bus, method, sb_json_of (params), &listener, trial);
  else
    on_tried (NULL, NULL, trial);
}

static void
store_value (Trial *trial, const sunaba_error *problem)
{
  SbConfig *config = trial->plugins->env.config;
  g_autofree char *note =
      sb_json_get_string (sb_config_get_description (config, trial->key), "note");
  g_autofree char *result = sb_json_object ("note", note, NULL);
  g_autoptr (GError) error = NULL;

  if (problem == NULL)
    sb_config_set (config, trial->key, trial->value, "/", &error);
  else
    {
      sb_fail (&error, SB_ERROR_INVALID_ARGUMENTS, "%s", problem->message);
      sb_explain_as (&error, sb_reason_of (problem));
    }

  /* The client's next call may depend on it. */
  sb_config_refresh (config, NULL);
  if (error == NULL && concerns_start (trial->plugins, trial->key))
    sb_broadcast (trial->plugins, "start", sb_json_of ("{}"), on_restarted, trial->call);
  else
    sb_call_answer (trial->call, sb_json_of (result), error);
}

static gboolean
config_set (SbPlugins *plugins, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *key = sb_json_get_string (params, "key");
  g_autofree char *given = sb_json_get_string (params, "value");
  g_autofree char *folder = sb_json_get_string (params, "folder");
  g_autofree char *value = NULL;

  if (!g_path_is_absolute (folder))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "folder must be an absolute path.");
  if (given != NULL &&
      (value = sb_config_check_value (plugins->env.config, key, given, folder, error)) == NULL)
    return FALSE;

  try_value (plugins, call, key, value, store_value);
  return TRUE;
}

static void
tell_verdict (Trial *trial, const sunaba_error *problem)
{
  g_autoptr (GError) error = NULL;

  if (problem != NULL)
    sb_config_blame (trial->plugins->env.config, trial->key, problem->message, &error);
  sb_call_answer (trial->call, sb_json_of ("{}"), error);
}

/* The file may have been written by hand, and what a value names may have gone since. */
static gboolean
config_check (SbPlugins *plugins, SbCall *call, SbJson params, GError **error)
{
  SbConfig *config = plugins->env.config;
  g_autofree char *key = sb_json_get_string (params, "key");
  g_autofree char *fallback =
      sb_json_get_string (sb_config_get_description (config, key), "default");
  g_autofree char *value = NULL;
  g_autoptr (GError) problem = NULL;

  if (!sb_config_check_key (config, key, error) || !sb_config_refresh (config, error))
    return FALSE;

  if (g_strcmp0 (sb_config_get (config, key), fallback) != 0)
    value = sb_config_check_value (config, key, sb_config_get (config, key), "/", &problem);
  if (problem != NULL)
    sb_config_blame (config, key, problem->message, error);
  else
    try_value (plugins, call, key, value, tell_verdict);
  return problem == NULL;
}

const SbMethod sb_api_config[] = {
  { "config.list", SB_QUICK, G_CALLBACK (config_list) },
  { "config.get", SB_QUICK, G_CALLBACK (config_get) },
  { "config.set", SB_SLOW, G_CALLBACK (config_set) },
  { "config.check", SB_SLOW, G_CALLBACK (config_check) },
  { NULL },
};
