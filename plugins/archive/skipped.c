/* SPDX-License-Identifier: MIT */

#include "archive/skipped.h"

void
sb_skipped_clear (SbSkipped *skipped)
{
  if (skipped->list != NULL)
    g_string_free (skipped->list, TRUE);
  g_free (skipped->first);
}

void
sb_skipped_add (SbSkipped *skipped, const char *name, const char *reason)
{
  if (skipped->count++ == 0)
    {
      g_autofree char *shown = sb_excerpt (name);

      skipped->list = sb_json_new ('[');
      skipped->first = g_strdup_printf ("\"%s\" (%s)", shown, reason);
    }

  sb_json_open (skipped->list, NULL, '{');
  sb_json_add_string (skipped->list, "name", name);
  sb_json_add_string (skipped->list, "reason", reason);
  sb_json_close (skipped->list, '}');
}

static char *
summarize (const SbSkipped *skipped)
{
  if (skipped->count == 0)
    return g_strdup ("Done.");
  if (skipped->count == 1)
    return g_strdup_printf ("Done, but skipped %s.", skipped->first);
  return g_strdup_printf ("Done, but skipped %s and %u more: see data.skipped.", skipped->first,
                          skipped->count - 1);
}

void
sb_skipped_report (SbSkipped *skipped, SbJob *job, const char *note)
{
  g_autofree char *summary = summarize (skipped);
  g_autofree char *message = g_strjoin (" ", summary, note, NULL);

  if (skipped->list == NULL)
    skipped->list = sb_json_new ('[');
  sb_json_close (skipped->list, ']');
  sb_json_add (job->data, "skipped", sb_json_of_string (skipped->list));
  if (skipped->count > 0 || note != NULL)
    sb_json_add_string (job->data, "message", message);
}
