/* SPDX-License-Identifier: MIT */

/* sunaba help. data/write-man.sh and data/sunaba.bash read what it prints. */

#include <string.h>

#include "cli/commands.h"

#define COLUMNS 79
#define NAME_COLUMNS 17
#define OPTION_COLUMNS 23
#define USAGE_INDENT 11

static const char *const first_steps[][2] = {
  { "connect CLIENT", "Add Sunaba to your assistant, such as claude-desktop" },
  { "status", "See what runs, what waits for you, and what has failed" },
  { "undo last", "Take back the last change that a tool made" },
};

static gsize
get_column (const GString *out)
{
  const char *newline = strrchr (out->str, '\n');

  return newline != NULL ? strlen (newline + 1) : out->len;
}

/* Ends the line with @words, and goes on in lines that have @indent. */
static void
add_words (GString *out, char **words, int indent)
{
  for (char **word = words; *word != NULL; word++)
    {
      if (word != words && get_column (out) + 1 + strlen (*word) > COLUMNS)
        g_string_append_printf (out, "\n%*s", indent, "");
      else if (word != words)
        g_string_append_c (out, ' ');
      g_string_append (out, *word);
    }

  g_string_append_c (out, '\n');
}

static void
add_wrapped (GString *out, const char *text, int indent)
{
  g_auto (GStrv) words = g_strsplit (text, " ", -1);

  add_words (out, words, indent);
}

static void
add_row (GString *out, const char *term, const char *words, int indent)
{
  g_string_append_printf (out, "  %-*s  ", indent - 4, term);
  add_wrapped (out, words, indent);
}

/* A line is not broken between an option and its value. */
static void
add_usage (GString *out, const SbCommandInfo *command)
{
  g_autofree char *usage =
      g_strconcat (command->run != NULL ? command->usage : "COMMAND", " ", NULL);
  g_auto (GStrv) forms = g_strsplit (usage, "\n", -1);

  for (char **form = forms; *form != NULL; form++)
    {
      g_autofree char *line = g_strjoin (" ", "sunaba", command->name, *form, NULL);
      g_auto (GStrv) words = g_regex_split_simple (" (?=[[-])", g_strchomp (line), 0, 0);

      g_string_append (out, form == forms ? "Usage: " : "       ");
      add_words (out, words, USAGE_INDENT);
    }
}

static void
add_overview (GString *out)
{
  g_string_append (out, "Usage: sunaba COMMAND [ARGUMENTS] [--json]\n\n"
                        "Runs JavaScript tools in a sandbox, for you and for your AI assistant.\n\n"
                        "Start here:\n");
  for (gsize i = 0; i < G_N_ELEMENTS (first_steps); i++)
    add_row (out, first_steps[i][0], first_steps[i][1], NAME_COLUMNS + 1);

  for (const SbSection *section = sb_sections; section->title != NULL; section++)
    {
      g_string_append_printf (out, "\n%s:\n", section->title);
      for (const SbCommandInfo *command = section->commands; command->name != NULL; command++)
        {
          g_autofree char *term = g_strconcat (command->name, command->run ? "" : " ...", NULL);

          if (strchr (command->name, ' ') == NULL)
            add_row (out, term, command->summary, NAME_COLUMNS + 1);
        }
    }

  g_string_append (out, "\nFor a command's options and an example: sunaba help COMMAND\n"
                        "For the version: sunaba --version\n");
}

static void
add_members (GString *out, const SbCommandInfo *family)
{
  g_autoptr (GPtrArray) members = sb_list_commands (family);

  g_string_append (out, "\nCommands:\n");
  for (guint i = 0; i < members->len; i++)
    {
      const SbCommandInfo *member = members->pdata[i];

      add_row (out, strchr (member->name, ' ') + 1, member->summary, NAME_COLUMNS - 4);
    }

  g_string_append_printf (out, "\nFor a command's options and an example: sunaba help %s COMMAND\n",
                          family->name);
}

static void
add_options (GString *out, const SbCommandInfo *command)
{
  g_autoptr (GPtrArray) options = sb_list_options (command);

  g_string_append (out, "\nOptions:\n");
  for (guint i = 0; i < options->len; i++)
    {
      const SbOption *option = options->pdata[i];
      g_autofree char *term = g_strconcat ("--", option->name, " ", option->value, NULL);

      add_row (out, g_strchomp (term), option->words, OPTION_COLUMNS);
    }
}

static void
add_examples (GString *out, const SbCommandInfo *command)
{
  g_auto (GStrv) examples = g_strsplit (command->examples, "\n", -1);

  g_string_append (out, examples[1] != NULL ? "\nExamples:\n" : "\nExample:\n");
  for (char **example = examples; *example != NULL; example++)
    g_string_append_printf (out, "  %s\n", *example);
}

static void
add_page (GString *out, const SbCommandInfo *command)
{
  g_autofree char *text = g_strconcat (command->summary, ".", command->details != NULL ? " " : NULL,
                                       command->details, NULL);
  g_auto (GStrv) paragraphs = g_strsplit (text, "\n", -1);

  add_usage (out, command);
  for (char **paragraph = paragraphs; *paragraph != NULL; paragraph++)
    add_wrapped (g_string_append_c (out, '\n'), *paragraph, 0);

  if (command->run == NULL)
    {
      add_members (out, command);
      return;
    }

  add_options (out, command);
  add_examples (out, command);
}

char *
sb_format_help (const SbCommandInfo *command)
{
  GString *out = g_string_new (NULL);

  if (command != NULL)
    add_page (out, command);
  else
    add_overview (out);
  return g_string_free (out, FALSE);
}

gboolean
sb_fail_with_usage (GError **error, const SbCommandInfo *command, const char *problem)
{
  g_autoptr (GString) text = g_string_new (problem);

  add_usage (g_string_append_c (text, '\n'), command);
  g_string_append_printf (text, "For the options and an example, see: sunaba help %s",
                          command->name);
  return sb_fail_usage (error, text->str);
}

static char *
format_all (void)
{
  GString *out = g_string_new (NULL);

  for (const SbSection *section = sb_sections; section->title != NULL; section++)
    for (const SbCommandInfo *command = section->commands; command->name != NULL; command++)
      if (command->run != NULL)
        add_page (g_string_append (out, out->len > 0 ? "\n" : ""), command);

  return g_string_free (out, FALSE);
}

gboolean
sb_print_help (SbCli *cli, GError **error)
{
  const SbCommandInfo *command = NULL;
  g_autofree char *text = NULL;
  int n_words;

  if (cli->args[0] != NULL && (command = sb_find_command (cli->args, &n_words, error)) == NULL)
    return FALSE;

  text = cli->all ? format_all () : sb_format_help (command);
  sb_cli_print_text (cli, "help", g_strchomp (text));
  return TRUE;
}
