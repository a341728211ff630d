/* SPDX-License-Identifier: MIT */

/* sunaba answer. An answer never comes from the command line, where other processes would see it.
 */

#include <unistd.h>

#include "base/words/question.h"
#include "cli/cli.h"

static void
print_question (FILE *stream, SbJson question)
{
  g_autofree char *text = sb_question_describe (question);
  g_auto (GStrv) choices = sb_json_to_strv (sb_json_get (question, "choices"));

  sb_printf (stream, "%s\n", text);
  for (guint i = 0; choices[i] != NULL; i++)
    sb_printf (stream, "> %u. %s\n", i + 1, g_strdelimit (choices[i], "\r\n", ' '));
}

/* A choice is given by its text, in any case, or else by its number. */
static const char *
find_choice (GStrv choices, char *given)
{
  guint64 number;

  if (choices[0] == NULL || g_strv_contains ((const char *const *) choices, given))
    return given;

  g_strstrip (given);
  for (char **choice = choices; *choice != NULL; choice++)
    if (g_ascii_strcasecmp (*choice, given) == 0)
      return *choice;

  return g_ascii_string_to_unsigned (given, 10, 1, g_strv_length (choices), &number, NULL)
             ? choices[number - 1]
             : given;
}

static gboolean
read_and_send (SbCli *cli, SbJson question, GError **error)
{
  gboolean is_secret = sb_json_is_true (sb_json_get (question, "secret"));
  g_auto (GStrv) choices = sb_json_to_strv (sb_json_get (question, "choices"));
  g_autofree char *given =
      sb_read_value (is_secret ? "Answer (hidden): " : "Answer: ", is_secret, error);
  g_autofree char *token = sb_json_get_string (question, "token");
  g_autofree char *id = sb_json_get_string (question, "taskId");
  g_autofree char *result = NULL;

  if (given != NULL && *given == '\0')
    return sb_fail (
        error, SB_ERROR_CANCELLED,
        "No answer was given, so the run still waits. Answer with \"sunaba answer %s\", or stop it with \"sunaba cancel %s\".",
        id, id);

  if (given != NULL)
    result = sb_cli_call (
        cli, "questions.answer",
        sb_json_object ("token", token, "answer", find_choice (choices, given), NULL), error);
  return result != NULL;
}

static gboolean
answer (SbCli *cli, SbJson question, GError **error)
{
  if (!isatty (STDIN_FILENO))
    return read_and_send (cli, question, error);

  print_question (stderr, question);
  while (!read_and_send (cli, question, error) &&
         g_error_matches (*error, SB_ERROR, SB_ERROR_INVALID_ARGUMENTS))
    {
      sb_printf (stderr, "%s\n", (*error)->message);
      g_clear_error (error);
    }

  return *error == NULL;
}

/* One that is left empty, or that has closed meanwhile, does not hold up the others. */
static void
go_through (SbCli *cli, SbJson questions)
{
  SbJson question;

  for (SbJsonIter iter = sb_json_iter (questions); sb_json_next (&iter, NULL, &question);)
    {
      g_autofree char *id = sb_json_get_string (question, "taskId");
      g_autoptr (GError) error = NULL;

      sb_printf (stdout, "Task %s\n", id);
      if (!isatty (STDIN_FILENO))
        print_question (stdout, question);
      else if (!answer (cli, question, &error))
        sb_printf (stderr, "%s\n", error->message);
    }

  if (sb_json_count (questions) == 0)
    sb_printf (stderr, "No tool has a question for you.\n");
}

gboolean
sb_command_answer (SbCli *cli, GError **error)
{
  g_autofree char *list = sb_cli_call (cli, "questions.list", g_strdup ("{}"), error);
  SbJson questions = sb_json_get (sb_json_of (list), "questions");
  SbJson question;

  if (list == NULL)
    return FALSE;
  if (cli->args[0] == NULL)
    {
      if (!sb_cli_print_json (cli, list))
        go_through (cli, questions);
      return TRUE;
    }

  question = sb_json_find (questions, "taskId", cli->args[0]);
  return question.text != NULL
             ? answer (cli, question, error)
             : sb_fail (error, SB_ERROR_NOT_FOUND,
                        "The task %s has no open question. \"sunaba answer\" shows those that are.",
                        cli->args[0]);
}
