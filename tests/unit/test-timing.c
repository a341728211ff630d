/* SPDX-License-Identifier: MIT */

#include "common/timing.h"
#include "scheduler/cron-next.h"

#define SEED 20240229
#define N_EXPRESSIONS 4000
#define N_FIRINGS 40

static const char *
pick (GRand *random, const char *const *choices)
{
  return choices[g_rand_int_range (random, 0, (int) g_strv_length ((char **) choices))];
}

/* Many are a hair away from one that has a reading. */
static char *
make_expression (GRand *random)
{
  static const char *const fields[SB_CRON_N_FIELDS][16] = {
    { "0", "0", "30", "59", "*", "*/15", "*/7", "*/60", "0,30", "5/15", "0-59/20", "0-30/10",
      "*/45" },
    { "*", "*", "*", "2", "2", "9", "23", "*/2", "*/5", "*/24", "0,12", "0-23", "1-23/2", "9-17" },
    { "*", "*", "*", "*", "*", "*", "1", "13", "31", "1-31", "*/1", "*/2", "1,15" },
    { "*", "*", "*", "*", "*", "*", "1-12", "jan", "*/3" },
    { "*", "*", "*", "*", "*", "mon-fri", "0", "7", "6,7", "0-6", "*/1", "*/2", "fri-sun" },
  };
  const char *words[SB_CRON_N_FIELDS + 1] = { NULL };

  for (int i = 0; i < SB_CRON_N_FIELDS; i++)
    words[i] = pick (random, fields[i]);
  return g_strjoinv (" ", (char **) words);
}

static SbCron
parse (const char *expression)
{
  SbCron cron;

  g_assert_true (sb_cron_parse (expression, &cron, NULL));
  return cron;
}

/* Judges a firing by the timing's own meaning, in UTC. */
static void
check_meaning (const SbTiming *timing, gint64 last, gint64 time)
{
  g_autoptr (GDateTime) date = g_date_time_new_from_unix_utc (time);

  if (timing->kind != SB_TIMING_MINUTES)
    g_assert_cmpint (g_date_time_get_minute (date), ==, timing->minute);
  if (timing->step != 0)
    g_assert_cmpint (time - last, ==,
                     (gint64) timing->step * (timing->kind == SB_TIMING_HOURS ? 3600 : 60));
  else
    g_assert_cmpint (g_date_time_get_hour (date), ==, timing->hour);
  if (timing->kind == SB_TIMING_MONTHLY)
    g_assert_cmpint (g_date_time_get_day_of_month (date), ==, timing->day);
  if (timing->kind == SB_TIMING_DAYS)
    g_assert_true (timing->weekdays >> g_date_time_get_day_of_week (date) % 7 & 1);
}

static void
check_firings (const char *expression, const SbTiming *timing, const char *zone_name, gint64 from)
{
  g_autoptr (GTimeZone) zone = g_time_zone_new_identifier (zone_name);
  g_autofree char *written = sb_timing_write (timing);
  SbCron given = parse (expression), saved = parse (written);

  for (int i = 0; i < N_FIRINGS; i++)
    {
      gint64 next = sb_cron_next (&given, zone, from);

      g_assert_cmpint (sb_cron_next (&saved, zone, from), ==, next);
      if (i > 0 && g_str_equal (zone_name, "UTC"))
        check_meaning (timing, from, next);
      from = next;
    }
}

static void
test_reading_keeps_the_firings (void)
{
  /* Shortly before New York's clocks went forward, and back, in 2024. */
  static const gint64 starts[] = { 1710052200, 1730611800 };
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);
  guint n_read[SB_TIMING_HOURS + 1] = { 0 };

  for (int i = 0; i < N_EXPRESSIONS; i++)
    {
      g_autofree char *expression = make_expression (random);
      SbTiming timing;

      if (!sb_timing_read (expression, &timing))
        continue;

      n_read[timing.kind]++;
      check_firings (expression, &timing, "UTC", starts[i % 2]);
      check_firings (expression, &timing, "America/New_York", starts[i % 2]);
    }

  for (gsize i = 0; i < G_N_ELEMENTS (n_read); i++)
    g_assert_cmpuint (n_read[i], >, 10);
}

static void
check_round_trip (SbTiming timing)
{
  g_autofree char *written = sb_timing_write (&timing);
  SbTiming read;

  g_assert_true (sb_timing_read (written, &read));
  g_assert_cmpmem (&read, sizeof read, &timing, sizeof timing);
}

static void
test_what_is_written_reads_back (void)
{
  for (guint n = 1; n <= SB_EVERY_DAY; n++)
    {
      check_round_trip ((SbTiming){ SB_TIMING_DAYS, n % 60, n % 24, .weekdays = n });
      check_round_trip ((SbTiming){ SB_TIMING_MONTHLY, n % 60, n % 24, n % 31 + 1 });
      if (n < 60 && 60 % n == 0)
        check_round_trip ((SbTiming){ SB_TIMING_MINUTES, .step = n });
      if (n < 24 && 24 % n == 0)
        check_round_trip ((SbTiming){ SB_TIMING_HOURS, n - 1, .step = n });
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/timing/reading-keeps-the-firings", test_reading_keeps_the_firings);
  g_test_add_func ("/timing/what-is-written-reads-back", test_what_is_written_reads_back);
  return g_test_run ();
}
