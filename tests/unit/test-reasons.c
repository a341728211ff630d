/* SPDX-License-Identifier: MIT */

#include <errno.h>
#include <string.h>

#include "base/words/errors.h"

#define N_TRIALS 500

static void
assert_words (const GError *error, const char *expected)
{
  g_autofree char *text = sb_word_error (error);

  g_assert_cmpstr (text, ==, expected);
}

/* Takes @error, and gives what it has become. */
static GError *
pass_on (GError *error, GRand *rand)
{
  g_autoptr (GError) former = error;
  g_autoptr (SbFailure) failure = sb_failure_new (error);
  GError *next = NULL;

  switch (g_rand_int_range (rand, 0, 3))
    {
    case 0:
      return g_error_copy (error);
    case 1:
      return sb_error_from_failure (failure);
    default:
      g_propagate_prefixed_error (&next, g_steal_pointer (&former), "Then: ");
      return next;
    }
}

/* Errors are freed and made in turn, so a reason that outlived its error would show on another. */
static void
test_stays_with_its_error (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int i = 0; i < N_TRIALS; i++)
    {
      gboolean has_reason = g_rand_boolean (rand), is_errno = g_rand_boolean (rand);
      GQuark domain = is_errno ? SB_ERRNO : SB_ERROR;
      int code = is_errno ? ENOSPC : SB_ERROR_BUSY;
      g_autoptr (GError) error = g_error_new_literal (domain, code, "No.");

      if (has_reason)
        sb_explain (&error, SB_REASON ("quota"));
      for (int n_steps = g_rand_int_range (rand, 0, 6); n_steps > 0; n_steps--)
        error = pass_on (error, rand);

      g_assert_error (error, domain, code);
      g_assert_cmpint (sb_has_reason (error, SB_REASON ("quota")), ==, has_reason);
    }
}

static void
test_first_counts (void)
{
  g_autoptr (GError) error = g_error_new_literal (G_FILE_ERROR, G_FILE_ERROR_NOSPC, "Full.");

  assert_words (error, "The disk is full. Free some space and try again.");
  sb_explain (&error, SB_REASON ("not-a-folder", "/a"));
  sb_explain (&error, SB_REASON ("quota"));
  g_assert_error (error, SB_ERROR, SB_ERROR_INTERNAL);
  g_assert_cmpstr (error->message, ==, "Full.");
  assert_words (error, "/a is not a folder.");
}

static void
test_subject_is_one_short_line (void)
{
  g_autofree char *long_name = g_strnfill (5000, 'x');
  g_autoptr (GError) odd = sb_error_new_for (SB_REASON ("not-a-folder", "a\n%s\u202e\u202cb"),
                                             SB_ERROR_NOT_FOUND, "No.");
  g_autoptr (GError) lengthy =
      sb_error_new_for (SB_REASON ("not-a-folder", long_name), SB_ERROR_NOT_FOUND, "No.");
  g_autofree char *text = sb_word_error (lengthy);

  assert_words (odd, "a %s  b is not a folder.");
  g_assert_cmpuint (strlen (text), <, 200);
  g_assert_true (g_str_has_suffix (text, "… is not a folder."));
}

static void
test_falls_back_on_code (void)
{
  g_autoptr (GError) error = g_error_new_literal (SB_ERROR, SB_ERROR_TIMEOUT, "Slow.");

  sb_explain_as (&error, sb_json_of ("{\"name\":\"of-a-newer-daemon\"}"));
  assert_words (error, "It took too long, and was stopped.");
}

static void
test_every_code_has_words (void)
{
  g_autofree char *for_any_errno = sb_word_error (&(GError){ SB_ERRNO, EXDEV });

  for (int code = 0; code <= SB_ERROR_INTERNAL; code++)
    {
      g_autofree char *text = sb_word_error (&(GError){ SB_ERROR, code });

      g_assert_cmpstr (text, !=, for_any_errno);
    }
}

static void
test_failures (void)
{
  static const char *const cases[][2] = {
    { "{'status':'completed'}", NULL },
    { "{'status':'cancelled','errorCode':'cancelled'}", "It was stopped before it had finished." },
    { "{'status':'failed','result':{'content':[{'text':'No paper'}]}}",
      "The tool failed, and says: “No paper”" },
    { "{'errorCode':'tool_error','result':{'content':[{'text':'tool_error: Jam\\n at main'}]}}",
      "The tool failed, and says: “Jam”" },
    { "{'status':'failed'}",
      "The tool ran into a problem, and stopped. Your assistant can look into it." },
    { "{'errorCode':'network_denied','receipt':{'refusedHosts':['a.test']}}",
      "The tool tried to reach a.test, which it is not allowed to." },
    { "{'errorCode':'network_denied'}", "A site that this needs may not be reached." },
    { "{'errorCode':'tool_error','receipt':{'reason':{'name':'disk-full'}}}",
      "The disk is full. Free some space and try again." },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *task = g_strdelimit (g_strdup (cases[i][0]), "'", '"');
      g_autofree char *text = sb_word_failure (sb_json_of (task));

      g_assert_cmpstr (text, ==, cases[i][1]);
    }
}

static void
test_notices (void)
{
  SbJson receipt = sb_json_of ("{\"notices\":[\"A\",\"B\"],\"notices:secret-masked\":[\"B\"]}");
  g_autofree char *text = sb_word_notice (receipt, "B");

  g_assert_null (sb_word_notice (receipt, "A"));
  g_assert_nonnull (strstr (text, "was hidden"));
}

static void
test_findings (void)
{
  g_autofree char *by_part = sb_word_finding (sb_json_of ("{\"part\":\"folder My Scans\"}"));
  g_autofree char *by_reason = sb_word_finding (
      sb_json_of ("{\"part\":\"keyring\",\"reason\":{\"name\":\"keyring-locked\"}}"));

  g_assert_true (g_str_has_prefix (by_part, "The shared folder “My Scans” cannot"));
  g_assert_true (g_str_has_prefix (by_reason, "Your keyring is locked."));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/reasons/stays-with-its-error", test_stays_with_its_error);
  g_test_add_func ("/reasons/first-counts", test_first_counts);
  g_test_add_func ("/reasons/words/subject-is-one-short-line", test_subject_is_one_short_line);
  g_test_add_func ("/reasons/words/falls-back-on-code", test_falls_back_on_code);
  g_test_add_func ("/reasons/words/every-code", test_every_code_has_words);
  g_test_add_func ("/reasons/words/failures", test_failures);
  g_test_add_func ("/reasons/words/notices", test_notices);
  g_test_add_func ("/reasons/words/findings", test_findings);
  return g_test_run ();
}
