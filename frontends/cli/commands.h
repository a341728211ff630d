/* SPDX-License-Identifier: MIT */

/* The table of commands and that of options. The parser, the help, the manual page and the
 * completion all come from them. */

#pragma once

#include "cli/cli.h"

/* A command, or without @run a family such as "account", whose members follow it. */
typedef struct
{
  const char *name;
  SbCommand *run;
  guint min_args;
  guint max_args;
  const char *usage;    /* each form on a line. It takes the options that are named here */
  const char *summary;  /* of at most 62 columns */
  const char *details;  /* each paragraph on a line */
  const char *examples; /* each on a line */
} SbCommandInfo;

typedef struct
{
  const char *title;
  const SbCommandInfo *commands; /* ends with a NULL name */
} SbSection;

typedef struct
{
  const char *name;
  GOptionArg kind;
  glong offset;      /* in SbCli */
  const char *value; /* its name in the help */
  const char *words;
  const char *only_for; /* the start of the names of the commands that this entry is for */
} SbOption;

/* commands.c */

/* Ends with a NULL title. */
extern const SbSection sb_sections[];

/* lookup.c */

/* Returns: (element-type SbCommandInfo): the members of @family, or with NULL what is in none. */
GPtrArray *sb_list_commands (const SbCommandInfo *family);

/* The command or family that @args start with, of which @n_words are its name. */
const SbCommandInfo *sb_find_command (char **args, int *n_words, GError **error);

/* options.c */

/* Returns: (element-type SbOption): those that its usage names, in that order, and --json. */
GPtrArray *sb_list_options (const SbCommandInfo *command);

/* Fills @cli from @args, which follow the command's name. */
gboolean sb_parse_options (const SbCommandInfo *command, char **args, SbCli *cli, GError **error);
void sb_clear_options (SbCli *cli);

/* help.c */

/* With NULL, the overview. */
char *sb_format_help (const SbCommandInfo *command);

/* For the command that the arguments of @cli name. */
gboolean sb_print_help (SbCli *cli, GError **error);

/* Fails with @problem, and then the command's usage. */
gboolean sb_fail_with_usage (GError **error, const SbCommandInfo *command, const char *problem);

/* cron-hint.c */

/* Advice for @words, which are what the shell has made of a cron expression without quotes. */
char *sb_advise_on_cron (char **words);
