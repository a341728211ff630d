/* SPDX-License-Identifier: MIT */

/* For each line "CRON|ZONE|SECONDS", prints the next three firings. The command line does the
 * same, but thousands of cases cannot each have a process. */

#include <stdio.h>

#include "scheduler/cron-next.h"
#include "scheduler/zone.h"

int
main (void)
{
  char line[1024];

  while (fgets (line, sizeof line, stdin) != NULL)
    {
      g_auto (GStrv) parts = g_strsplit (line, "|", 3);
      g_autoptr (GTimeZone) zone = sb_zone_find (parts[1], NULL);
      gint64 time = g_ascii_strtoll (parts[2], NULL, 10);
      SbCron cron;
      gboolean is_valid = zone != NULL && sb_cron_parse (parts[0], &cron, NULL);

      for (int i = 0; is_valid && i < 3; i++)
        {
          time = sb_cron_next (&cron, zone, time);
          printf ("%" G_GINT64_FORMAT " ", time);
        }
      printf ("\n");
    }

  return 0;
}
