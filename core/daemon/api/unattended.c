/* SPDX-License-Identifier: MIT */

/* The methods for a service that runs tools later, when nobody is there to ask. */

#include <string.h>

#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/api/api.h"
#include "daemon/run/evaluation.h"
#include "daemon/run/run.h"
#include "daemon/store/tools.h"
#include "daemon/trust/vault.h"

/* One version of a tool. */
typedef struct
{
  gint64 number;
  char *metadata;
  SbSubject *subject;
} Version;

static void
version_free (Version *version)
{
  sb_subject_free (version->subject);
  g_free (version->metadata);
  g_free (version);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Version, version_free)

/* The version below @later, or with NULL, the current one. */
static Version *
find_version (SbRunner *runner, const char *name, const Version *later, GError **error)
{
  SbTool tool = { 0 };
  g_autoptr (SbQuery) query =
      later != NULL ? sb_tools_find_before (runner->store, name, later->number, &tool, error)
                    : sb_tools_find (runner->store, name, &tool, error);
  g_autoptr (SbGrant) grant = query != NULL ? sb_grant_new (tool.metadata, error) : NULL;

  if (grant == NULL)
    return NULL;

  return g_memdup2 (&(Version){ tool.version, sb_json_dup (tool.metadata),
                                sb_subject_new (name, tool.source, grant) },
                    sizeof (Version));
}

/* With @asks, "sunaba approve" offers a version that is not approved. */
static gboolean
check_approved (SbRunner *runner, const Version *version, gboolean asks, gboolean *is_approved,
                GError **error)
{
  g_auto (SbNeed) need = { 0 };

  if (!sb_approval_find_awaited (runner->trust, version->subject, SB_AWAITED_FORESEEN, &need,
                                 error))
    return FALSE;

  *is_approved = need.scopes == 0;
  return *is_approved || !asks ||
         sb_approval_request (runner->trust, version->subject, &need, error);
}

/* If none is approved, gives the current one, whose run will say what it lacks. */
static Version *
find_last_approved (SbRunner *runner, const char *name, GError **error)
{
  g_autoptr (Version) current = NULL;
  g_autoptr (Version) earlier = NULL;
  GError *failure = NULL;
  gboolean is_approved;

  if (!sb_config_refresh (runner->config, error) ||
      (current = find_version (runner, name, NULL, error)) == NULL ||
      !check_approved (runner, current, TRUE, &is_approved, error))
    return NULL;

  while (!is_approved)
    {
      g_autoptr (Version) passed = earlier;

      earlier = find_version (runner, name, passed != NULL ? passed : current, &failure);
      if (earlier == NULL || !check_approved (runner, earlier, FALSE, &is_approved, &failure))
        break;
    }

  if (!sb_propagate (failure, error))
    return NULL;

  return earlier != NULL ? g_steal_pointer (&earlier) : g_steal_pointer (&current);
}

static void
on_arguments_checked (SbCall *call, SbJson result, const GError *failure, gpointer user_data)
{
  SbRunner *runner = user_data;
  g_autofree char *name = sb_json_get_string (sb_call_get_params (call), "name");
  g_autoptr (GError) error = NULL;

  /* It may have been uninstalled meanwhile. */
  g_autoptr (Version) version = find_version (runner, name, NULL, &error);

  if (failure != NULL || version == NULL)
    sb_call_return_error (call, failure != NULL ? failure : error);
  else
    sb_call_return (call, sb_json_of ("{}"));
}

/* The worker checks the arguments of any script, so it gets an empty one with the tool's schema. */
static gboolean
unattended_check_arguments (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  g_autoptr (Version) version = find_version (runner, name, NULL, error);
  g_autoptr (GString) metadata = g_string_new (NULL);
  g_autoptr (GString) source = g_string_new (NULL);
  g_autofree char *code = NULL;
  SbJson arguments = sb_json_get (params, "arguments");

  if (version == NULL)
    return FALSE;

  sb_json_add_string (metadata, NULL, version->metadata);
  code = g_strdup_printf ("export const metadata = { inputSchema: JSON.parse(%s).inputSchema };"
                          "export function main() {}",
                          metadata->str);
  sb_json_add_string (source, NULL, code);
  return sb_evaluate (&runner->engine, call, sb_json_of_string (source),
                      arguments.text != NULL ? arguments : sb_json_of ("{}"), on_arguments_checked,
                      runner, error);
}

typedef struct
{
  SbCall *call;
  GString *out;
} Check;

static void
finish_check (const sunaba_message *key_finding, const sunaba_error *error, void *user_data)
{
  g_autofree Check *check = user_data;
  g_autoptr (GString) out = check->out;
  SbJson finding = sb_message_json (key_finding);

  if (sb_json_equals (sb_json_get (finding, "status"), "failed"))
    sb_json_add (out, "keyProblem", sb_json_get (finding, "text"));

  sb_json_close (out, '}');
  sb_call_return (check->call, sb_json_of_string (out));
}

static gboolean
unattended_check (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  static const sunaba_listener listener = { .done = finish_check };
  g_autofree char *name = sb_json_get_string (params, "name");
  g_autoptr (Version) version = find_last_approved (runner, name, error);
  SbVaultContent content = SB_VAULT_EMPTY;
  Check *check;

  if (version == NULL || (sb_json_is_true (sb_json_get (params, "checkKey")) &&
                          !sb_vault_survey (runner->trust->vault, name, NULL, &content, error)))
    return FALSE;

  check = g_memdup2 (&(Check){ call, sb_json_new ('{') }, sizeof (Check));
  sb_grant_write (version->subject->grant, check->out, "permissions");
  if (content == SB_VAULT_EMPTY ||
      !sb_vault_check_key (runner->trust->vault, &listener, check, NULL))
    finish_check (NULL, NULL, check);
  return TRUE;
}

static gboolean
unattended_run (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  g_autofree char *origin = sb_json_get_string (params, "origin");
  g_autoptr (Version) version = find_last_approved (runner, name, error);
  g_autoptr (GBytes) arguments = sb_call_keep (call, sb_json_get (params, "arguments"));
  g_autoptr (GBytes) source = NULL;
  SbRun *run;

  if (version == NULL)
    return FALSE;

  source = g_bytes_new (version->subject->source, strlen (version->subject->source));
  run = sb_run_submit (runner,
                       &(SbRunRequest){ .caller = sb_call_get_caller (call),
                                        .source = source,
                                        .arguments = arguments,
                                        .origin = g_intern_string (origin),
                                        .background = TRUE,
                                        .metadata = sb_json_of (version->metadata),
                                        .version = version->number },
                       error);
  if (run != NULL)
    sb_methods_follow_run (run, call);

  return run != NULL;
}

const SbMethod sb_api_unattended[] = {
  { "unattended.check-arguments", SB_SLOW, G_CALLBACK (unattended_check_arguments) },
  { "unattended.check", SB_SLOW, G_CALLBACK (unattended_check) },
  { "unattended.run", SB_SLOW, G_CALLBACK (unattended_run) },
  { NULL },
};
