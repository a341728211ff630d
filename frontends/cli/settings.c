/* SPDX-License-Identifier: MIT */

/* sunaba settings. A value never comes from the command line, where other
 * processes and the shell's history would see it. */

#include <string.h>
#include <unistd.h>

#include "base/places.h"
#include "base/reason.h"
#include "base/words/permissions.h"
#include "cli/cli.h"

static char *
describe (SbCli *cli, GError **error)
{
  return sb_cli_call (cli, "settings.describe", sb_json_object ("name", cli->args[0], NULL), error);
}

static char *
read_value (SbCli *cli, const char *description, SbJson setting, GError **error)
{
  g_autofree char *permissions =
      sb_permissions_summarize (sb_json_get (sb_json_of (description), "permissions"));
  g_autofree char *question =
      g_strdup_printf ("%s (%s)\nValue of %s: ", cli->args[0], permissions, cli->args[1]);
  g_autofree char *value =
      sb_read_value (question, sb_json_is_true (sb_json_get (setting, "secret")), error);

  if (value != NULL && *value != '\0')
    return g_steal_pointer (&value);

  if (*error == NULL)
    sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
             "No value was given. To remove one, use: sunaba settings unset");
  return NULL;
}

gboolean
sb_offer_key_file (SbCli *cli, const GError *problem)
{
  g_autofree char *path = sb_data_path ("master.key");
  g_autofree char *question =
      g_strdup_printf ("There is no keyring. Keep the master key in %s instead?", path);
  g_autofree char *result = NULL;

  if (isatty (STDIN_FILENO) && sb_has_reason (problem, SB_REASON ("keyring-absent")) &&
      sb_confirm (question))
    result = sb_cli_call (
        cli, "config.set",
        sb_json_object ("key", "secrets.key-file", "value", path, "folder", "/", NULL), NULL);

  return result != NULL;
}

gboolean
sb_check_master_key (SbCli *cli, GError **error)
{
  g_autofree char *finding = sb_cli_call (cli, "vault.check-key", g_strdup ("{}"), error);
  g_autofree char *text = sb_json_get_string (sb_json_of (finding), "text");
  g_autoptr (GError) problem = NULL;

  if (finding == NULL || sb_json_equals (sb_json_get (sb_json_of (finding), "status"), "ok"))
    return finding != NULL;

  sb_fail (&problem, SB_ERROR_SETTINGS_REQUIRED, "%s", text);
  sb_explain_as (&problem, sb_json_get (sb_json_of (finding), "reason"));
  return sb_offer_key_file (cli, problem) || sb_propagate (g_steal_pointer (&problem), error);
}

gboolean
sb_command_settings_set (SbCli *cli, GError **error)
{
  g_autofree char *description = describe (cli, error);
  SbJson setting =
      sb_json_find (sb_json_get (sb_json_of (description), "settings"), "key", cli->args[1]);
  g_autofree char *digest = sb_json_get_string (sb_json_of (description), "digest");
  g_autofree char *value = NULL;
  g_autofree char *params = NULL;
  g_autofree char *result = NULL;
  g_autofree char *after = NULL;

  if (description == NULL)
    return FALSE;
  if (setting.text == NULL)
    return sb_fail (error, SB_ERROR_NOT_FOUND,
                    "%s has no setting \"%s\". See: sunaba settings list %s", cli->args[0],
                    cli->args[1], cli->args[0]);
  if ((value = read_value (cli, description, setting, error)) == NULL)
    return FALSE;

  params = sb_json_object ("name", cli->args[0], "key", cli->args[1], "value", value, "digest",
                           digest, NULL);
  result = sb_cli_call (cli, "settings.set", g_strdup (params), error);
  if (result == NULL && sb_offer_key_file (cli, *error))
    {
      g_clear_error (error);
      result = sb_cli_call (cli, "settings.set", g_strdup (params), error);
    }

  after = result != NULL ? describe (cli, NULL) : NULL;
  if (sb_json_is_true (sb_json_get (sb_json_of (after), "needsApproval")))
    sb_printf (
        stderr,
        "Stored. The tool has changed since its other secrets were entered: sunaba approve %s\n",
        cli->args[0]);

  return result != NULL;
}

gboolean
sb_command_settings_unset (SbCli *cli, GError **error)
{
  g_autofree char *result =
      sb_cli_call (cli, "settings.unset",
                   sb_json_object ("name", cli->args[0], "key", cli->args[1], NULL), error);

  return result != NULL;
}

static void
print_setting (SbJson setting, const char *key, SbJson value)
{
  g_autofree char *shown = sb_json_dup (value);
  g_autofree char *fallback = sb_json_dup (sb_json_get (setting, "default"));

  if (sb_json_is_true (sb_json_get (setting, "set")))
    sb_printf (stdout, "%s = %s\n", key, shown != NULL ? shown : "(set)");
  else if (fallback != NULL)
    sb_printf (stdout, "%s = %s (the default)\n", key, fallback);
  else
    sb_printf (stdout, "%s = (%snot set)\n", key,
               sb_json_is_true (sb_json_get (setting, "required")) ? "required, " : "");
}

gboolean
sb_command_settings_list (SbCli *cli, GError **error)
{
  g_autofree char *description = describe (cli, error);
  g_autoptr (GString) json = sb_json_new ('{');
  g_autofree char *values = NULL;
  SbJson setting;

  if (description == NULL)
    return FALSE;

  /* Without the key, the names are still listed, and then the error. */
  values = sb_cli_call (cli, "settings.values", sb_json_object ("name", cli->args[0], NULL), error);
  sb_json_open (json, "settings", '[');
  for (SbJsonIter iter = sb_json_iter (sb_json_get (sb_json_of (description), "settings"));
       sb_json_next (&iter, NULL, &setting);)
    {
      g_autofree char *key = sb_json_get_string (setting, "key");
      SbJson value = sb_json_get (sb_json_of (values), key);

      sb_json_open (json, NULL, '{');
      sb_json_add_members (json, setting);
      sb_json_add (json, "value", value);
      sb_json_close (json, '}');
      if (!cli->json)
        print_setting (setting, key, value);
    }

  sb_json_close (json, ']');
  if (values != NULL)
    sb_cli_print_json (cli, sb_json_finish (json).text);
  return values != NULL;
}
