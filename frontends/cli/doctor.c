/* SPDX-License-Identifier: MIT */

/* sunaba doctor */

#include "cli/cli.h"

typedef struct
{
  SbCli *cli;
  GString *findings;
  guint n_failed;
} Report;

static void
on_finding (const char *name, SbJson finding, gpointer user_data)
{
  Report *report = user_data;
  g_autofree char *part = sb_json_get_string (finding, "part");
  g_autofree char *status = sb_json_get_string (finding, "status");
  g_autofree char *text = sb_json_get_string (finding, "text");

  report->n_failed += g_str_equal (status, "failed");
  sb_json_add (report->findings, NULL, finding);
  if (!report->cli->json)
    sb_printf (stdout, "%-6s  %s: %s\n", status, part, text);
}

static void
print_conclusion (guint n_failed)
{
  if (n_failed == 0)
    sb_printf (stdout, "\nAll is well.\n");
  else
    sb_printf (stdout, "\n%u %s failed.\n", n_failed, n_failed == 1 ? "check has" : "checks have");
}

gboolean
sb_command_doctor (SbCli *cli, GError **error)
{
  g_autoptr (GString) findings = sb_json_new ('{');
  Report report = { cli, findings, 0 };
  g_autofree char *result = NULL;

  if (sb_cli_get_client (cli, error) == NULL)
    return FALSE;

  sb_json_open (findings, "findings", '[');
  sb_client_start (cli->client, "doctor.check", sb_json_of ("{}"), -1);
  result = sb_client_finish (cli->client, on_finding, &report, error);
  sb_json_close (findings, ']');
  if (result != NULL && !sb_cli_print_json (cli, sb_json_finish (findings).text))
    print_conclusion (report.n_failed);

  return result != NULL && report.n_failed == 0;
}
