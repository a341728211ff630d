/* SPDX-License-Identifier: MIT */

/* sunaba dismiss */

#include "cli/cli.h"

static void
print_ids (SbJson items)
{
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (items); sb_json_next (&iter, NULL, &item);)
    {
      g_autofree char *id = sb_json_get_string (item, "id");

      sb_printf (stdout, "%s\n", id);
    }

  if (sb_json_count (items) == 0)
    sb_printf (stderr, "Nothing waits for you.\n");
}

gboolean
sb_command_dismiss (SbCli *cli, GError **error)
{
  const char *id = cli->args[0];
  g_autofree char *result = sb_cli_call (cli, id != NULL ? "waiting.dismiss" : "waiting.list",
                                         sb_json_object ("id", id, NULL), error);

  if (result != NULL && id == NULL && !sb_cli_print_json (cli, result))
    print_ids (sb_json_get (sb_json_of (result), "items"));
  return result != NULL;
}
