/* SPDX-License-Identifier: MIT */

/* What the commands of sunaba share. */

#pragma once

#include <stdio.h>

#include "base/error.h"
#include "base/json-writer.h"
#include "common/files.h"

/* The options of sunaba account. */
typedef struct
{
  char **hosts;
  char **scopes;
  char *header;
  char *query;
  char *user; /* --basic */
  char *browser;
  char *issuer;
  char *authorize_url;
  char *token_url;
  char *client_id;
  int redirect_port;
  gboolean oauth;
  gboolean client_secret;
  gboolean allow_writes;
  gboolean ask_always;
} SbAccountOptions;

/* The options of sunaba server, beside those that it shares with sunaba account. */
typedef struct
{
  char *url;
  char **env;
  char **secrets;
  char **headers;
  gboolean all;
} SbServerOptions;

/* One invocation. */
typedef struct
{
  char **args; /* what follows the command's name, without the options */
  gboolean json;
  gboolean help;
  gboolean all;
  char *arguments; /* --args */
  char *duration;  /* --for, or --older-than */
  char *zone;      /* --tz */
  char *from;
  char *watch;
  char *pattern;
  int count;
  int limit;
  gboolean catch_up;
  gboolean no_catch_up;
  gboolean removed;
  gboolean yes;
  gboolean force;
  gboolean purge;
  gboolean dry_run;
  gboolean source;
  gboolean current;
  gboolean write;
  gboolean http;
  SbAccountOptions account;
  SbServerOptions server;
  SbClient *client;
} SbCli;

/* Fails with G_OPTION_ERROR for wrong usage. May fail without setting @error,
 * once it has told the user why. */
typedef gboolean SbCommand (SbCli *cli, GError **error);

SbCommand sb_command_run, sb_command_answer, sb_command_approve, sb_command_deny,
    sb_command_dismiss, sb_command_connect, sb_command_doctor, sb_command_status;

/* run.c, as sb_command_run is, and tasks.c */
SbCommand sb_command_repeat, sb_command_discard;

/* standing.c */
SbCommand sb_command_approvals, sb_command_revoke, sb_command_extend, sb_command_uses;

/* tools.c */
SbCommand sb_command_install, sb_command_uninstall, sb_command_rollback, sb_command_list,
    sb_command_show;

/* tasks.c */
SbCommand sb_command_history, sb_command_task, sb_command_cancel, sb_command_apply, sb_command_undo;

/* undo-last.c. Returns the task's id, and tells the user which it is. */
char *sb_find_last_change (SbCli *cli, GError **error);

/* schedules.c */
SbCommand sb_command_schedule_add, sb_command_schedule_edit, sb_command_schedule_list,
    sb_command_schedule_rm;
SbCommand sb_command_schedule_pause, sb_command_schedule_resume, sb_command_schedule_next;

/* Its cron expression, or what it watches. */
char *sb_format_trigger (SbJson schedule);

/* settings.c */
SbCommand sb_command_settings_set, sb_command_settings_list, sb_command_settings_unset;

/* Whether @problem is the lack of a keyring, and the user has switched to a key file. */
gboolean sb_offer_key_file (SbCli *cli, const GError *problem);

/* accounts.c */
SbCommand sb_command_account_add, sb_command_account_list, sb_command_account_rm,
    sb_command_account_renew, sb_command_account_set;

/* So that nobody types a key, or signs in, for nothing. */
gboolean sb_check_master_key (SbCli *cli, GError **error);

/* @given_hosts are those of --host, or NULL. */
gboolean sb_add_browser_login (SbCli *cli, GStrv given_hosts, GError **error);
gboolean sb_renew_browser_login (SbCli *cli, const char *url, GError **error);

/* Calls a method that may send the user to their browser. The client must be connected. */
char *sb_call_with_sign_in (SbCli *cli, const char *method, SbJson params, GError **error);

/* servers.c and server-import.c */
SbCommand sb_command_server_add, sb_command_server_list, sb_command_server_check,
    sb_command_server_renew, sb_command_server_set, sb_command_server_rm, sb_command_server_import;

/* files.c */
SbCommand sb_command_files_path, sb_command_files_ls, sb_command_files_put, sb_command_files_get;
SbCommand sb_command_files_share, sb_command_files_unshare, sb_command_files_usage,
    sb_command_files_purge;

/* plugins.c */
SbCommand sb_command_plugin_list, sb_command_plugin_show, sb_command_plugin_new;
SbCommand sb_command_plugin_install, sb_command_plugin_remove;

/* setup.c */
SbCommand sb_command_config_path, sb_command_config_list, sb_command_config_get,
    sb_command_config_set;
SbCommand sb_command_stop;

/* cli.c */

/* Fails with G_OPTION_ERROR. */
gboolean sb_fail_usage (GError **error, const char *message);

/* Connects on first use. */
SbClient *sb_cli_get_client (SbCli *cli, GError **error);

/* Takes @params. Returns the result. */
char *sb_cli_call (SbCli *cli, const char *method, char *params, GError **error);

/* Adds @option, the value of --args, to @params as "arguments". */
gboolean sb_cli_add_arguments (GString *params, const char *option, GError **error);

/* Reads @text, the value of @option, such as "30m". */
gboolean sb_parse_duration (const char *option, const char *text, gint64 *ms, GError **error);

/* With --json, prints @json and returns TRUE. */
gboolean sb_cli_print_json (SbCli *cli, const char *json);

/* Prints @text as a line, or with --json as the value of @key. */
void sb_cli_print_text (SbCli *cli, const char *key, const char *text);

/* output.c */

/* Writes what a tool or an assistant wrote. A terminal gets no control
 * characters from it, which could rewrite the screen or the clipboard. */
void sb_print_text (FILE *stream, const char *text, gsize length);
void sb_print_string (FILE *stream, SbJson string);
void sb_printf (FILE *stream, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Writes each string of @list as a line that starts with @label. */
void sb_print_list (FILE *stream, const char *label, SbJson list);

/* Tells how to undo a task. */
void sb_print_way_back (const char *task_id);

/* Writes the blocks of an MCP result, each ending a line. */
void sb_print_content (FILE *stream, SbJson result);

/* An RFC 3339 time, in the local zone. */
char *sb_format_time (SbJson time);

/* Its tool, or in brackets what kind of task it is. */
char *sb_format_task_name (SbJson task);

/* prompt.c */

/* Returns NULL at the end of the input. */
char *sb_prompt (const char *question, gboolean hidden);

/* A value that must not be on the command line: typed at a prompt, or else all of stdin. It may be
 * empty. */
char *sb_read_value (const char *question, gboolean hidden, GError **error);

gboolean sb_confirm (const char *question);
