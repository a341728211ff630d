/* SPDX-License-Identifier: MIT */

#include "fuzz.h"
#include "scheduler/cron-next.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  /* Its clocks change by half an hour. */
  static GTimeZone *zone;
  g_autofree char *text = g_utf8_make_valid (size > 0 ? (const char *) data : "", (gssize) size);
  g_autoptr (GError) error = NULL;
  gint64 after = g_str_hash (text);
  gint64 next;
  SbCron cron;

  if (zone == NULL)
    zone = g_time_zone_new_identifier ("Australia/Lord_Howe");

  if (!sb_cron_parse (text, &cron, &error))
    {
      g_assert_true (g_utf8_validate (error->message, -1, NULL));
      return 0;
    }

  /* What is accepted fires, and at the same time from wherever that is asked. */
  next = sb_cron_next (&cron, zone, after);
  g_assert_true (next > after && next != SB_NEVER);
  g_assert_cmpint (sb_cron_next (&cron, zone, next - 1), ==, next);
  g_assert_cmpint (sb_cron_next (&cron, zone, after + (next - after) / 2), ==, next);
  return 0;
}
