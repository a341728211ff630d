/* SPDX-License-Identifier: MIT */

/* Prints a capability's manifest as the daemon expands it, for write-types.js. */

#include <stdio.h>

#include "base/bounds.h"
#include "base/expand.h"

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;
  g_autofree char *expanded = NULL;
  SbJson manifest;
  gsize length;

  g_return_val_if_fail (argc == 2, EXIT_FAILURE);

  if (!g_file_get_contents (argv[1], &text, &length, &error) ||
      !sb_json_parse (text, length, SB_MAX_JSON_DEPTH, &manifest, &error) ||
      (expanded = sb_manifest_expand (manifest, &error)) == NULL)
    {
      g_printerr ("%s: %s\n", argv[1], error->message);
      return EXIT_FAILURE;
    }

  return puts (expanded) >= 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
