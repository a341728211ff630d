/* SPDX-License-Identifier: MIT */

/* A tool's permissions in words, for the command line, the window and an MCP client's prompt.
 * @permissions is the object that the daemon gives under that name. */

#pragma once

#include "base/json.h"

/* For "*". */
extern const char sb_any_host_title[];

typedef enum
{
  SB_PERMISSION_NETWORK,
  SB_PERMISSION_NO_NETWORK,
  SB_PERMISSION_ACCOUNTS,
  SB_PERMISSION_WRITES,
  SB_PERMISSION_READS,
  SB_PERMISSION_NO_FILES,
  SB_PERMISSION_BROWSER,
  SB_PERMISSION_PLUGINS,
  SB_PERMISSION_TOOLS,
} SbPermissionKind;

/* One thing that a tool may do, or may not. Titles and details are not yet translated. */
typedef struct
{
  const char *phrase;   /* in a list on one line; the names follow it */
  const char *sentence; /* by itself; the names and a full stop follow it */
  const char *icon;
  const char *title;
  const char *detail; /* NULL if the names are the detail */
} SbPermissionWords;

typedef struct
{
  SbPermissionKind kind;
  const SbPermissionWords *words;
  char *names; /* of hosts, accounts or plugins, or empty */
  gboolean is_any_host;
} SbPermission;

/* Returns: (transfer full) (element-type SbPermission): the network and accounts first, then files,
 * then any browser and plugins. */
GArray *sb_permissions_read (SbJson permissions);

/* A list of hosts with commas between them, or words for "*". */
char *sb_name_hosts (SbJson domains);

/* The accounts with their hosts. With @only_guarded, those for which the user approves a source. */
char *sb_permissions_name_accounts (SbJson permissions, gboolean only_guarded);

/* On one line, such as "reaches example.com; no files". */
char *sb_permissions_summarize (SbJson permissions);

/* Appends an indented sentence for each. */
void sb_permissions_explain (SbJson permissions, GString *out);
