/* SPDX-License-Identifier: MIT */

/* Finds the command that was typed, or the one that was meant. */

#include <string.h>

#include "base/typos.h"
#include "cli/commands.h"

/* What other programs call the same thing. */
static const char *const synonyms[][2] = {
  { "remove", "rm" },        { "delete", "rm" },    { "rm", "remove" },
  { "rm", "uninstall" },     { "rm", "unset" },     { "ls", "list" },
  { "list", "ls" },          { "create", "add" },   { "add", "install" },
  { "log", "history" },      { "logs", "history" }, { "runs", "history" },
  { "tools", "list" },       { "search", "list" },  { "remove", "uninstall" },
  { "delete", "uninstall" }, { "kill", "cancel" },  { "allow", "approve" },
};

static const char *
get_last_word (const SbCommandInfo *command)
{
  const char *space = strchr (command->name, ' ');

  return space != NULL ? space + 1 : command->name;
}

GPtrArray *
sb_list_commands (const SbCommandInfo *family)
{
  g_autofree char *prefix = family != NULL ? g_strconcat (family->name, " ", NULL) : NULL;
  GPtrArray *commands = g_ptr_array_new ();

  for (const SbSection *section = sb_sections; section->title != NULL; section++)
    for (const SbCommandInfo *command = section->commands; command->name != NULL; command++)
      if (family != NULL ? g_str_has_prefix (command->name, prefix)
                         : strchr (command->name, ' ') == NULL)
        g_ptr_array_add (commands, (gpointer) command);

  return commands;
}

static const SbCommandInfo *
find_member (const SbCommandInfo *family, const char *word)
{
  g_autoptr (GPtrArray) commands = sb_list_commands (family);

  for (guint i = 0; i < commands->len; i++)
    if (g_strcmp0 (get_last_word (commands->pdata[i]), word) == 0)
      return commands->pdata[i];

  return NULL;
}

/* The member that has @word as its name, when only one family has one: "share". */
static const SbCommandInfo *
find_in_any_family (const char *word)
{
  g_autoptr (GPtrArray) families = sb_list_commands (NULL);
  const SbCommandInfo *found = NULL;

  for (guint i = 0; i < families->len; i++)
    {
      const SbCommandInfo *member = find_member (families->pdata[i], word);

      if (member != NULL && found != NULL)
        return NULL;
      found = member != NULL ? member : found;
    }

  return found;
}

static const SbCommandInfo *
guess (const SbCommandInfo *family, const char *word)
{
  g_autoptr (GPtrArray) commands = sb_list_commands (family);
  g_autofree const char **words = g_new0 (const char *, commands->len + 1);
  const SbCommandInfo *meant = NULL;

  for (gsize i = 0; meant == NULL && i < G_N_ELEMENTS (synonyms); i++)
    meant = g_str_equal (word, synonyms[i][0]) ? find_member (family, synonyms[i][1]) : NULL;
  if (meant == NULL && family == NULL)
    meant = find_in_any_family (word);

  for (guint i = 0; i < commands->len; i++)
    words[i] = get_last_word (commands->pdata[i]);
  return meant != NULL ? meant : find_member (family, sb_find_nearest (word, words));
}

static void
fail_unknown (const SbCommandInfo *family, const char *word, GError **error)
{
  const SbCommandInfo *meant = guess (family, word);
  g_autofree char *of = family != NULL ? g_strconcat (" ", family->name, NULL) : g_strdup ("");
  g_autofree char *question =
      meant != NULL ? g_strdup_printf (" Did you mean \"sunaba %s\"?", meant->name) : g_strdup ("");
  g_autofree char *shown = sb_excerpt (word);

  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
               "\"sunaba%s %s\" is not a command.%s\nFor the commands, see: sunaba help%s", of,
               shown, question, of);
}

const SbCommandInfo *
sb_find_command (char **args, int *n_words, GError **error)
{
  const SbCommandInfo *first = find_member (NULL, args[0]);
  gboolean names_member = first != NULL && first->run == NULL && args[1] != NULL && *args[1] != '-';
  const SbCommandInfo *command = names_member ? find_member (first, args[1]) : first;

  *n_words = names_member ? 2 : 1;
  if (command == NULL)
    fail_unknown (first, args[*n_words - 1], error);
  return command;
}
