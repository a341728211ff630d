/* SPDX-License-Identifier: MIT */

/* What a session may reach. It never changes once made.
 *
 * Metadata only names accounts and servers. sb_grant_with_terms() makes a second grant, which knows
 * what the user has given each of them. Where a function here takes an account, that may be a
 * server too, by the name that base/account-name.h gives it. */

#pragma once

#include "base/error.h"
#include "base/json.h"

typedef struct
{
  gboolean network; /* by networkEnabled, or by an account */
  GStrv domains;    /* normalized; empty without networkEnabled */
  GStrv accounts;
  char *account_terms; /* {NAME: {hosts, approves}} for those that exist. NULL if not looked up */
  GStrv tools;         /* the patterns of those that it may call */
  char *server_terms; /* as account_terms. Apart from those, since no request is signed with them */
  GStrv origins;      /* whose data it may see: its accounts, and the servers of its tools */
  GStrv private_hosts; /* those that may have a private address. NULL, but for a service's script */
  gboolean reads_files;
  gboolean writes_files;
  char *type;                   /* which brings the plugin that it grants; NULL for plain "node" */
  GStrv plugins;                /* those that it names */
  gboolean has_default_plugins; /* those that the flags above bring */
} SbGrant;

/* From a tool's metadata, whose types have been checked. */
SbGrant *sb_grant_new (SbJson metadata, GError **error);

/* The same, and privateHosts, which no tool can give itself. */
SbGrant *sb_grant_new_for_service (SbJson permissions, GError **error);

/* Takes both terms. Either may be NULL. */
SbGrant *sb_grant_with_terms (const SbGrant *grant, char *account_terms, char *server_terms);

/* A copy that also has the domains of @other. */
SbGrant *sb_grant_with_domains (const SbGrant *grant, const SbGrant *other);

SbGrant *sb_grant_ref (SbGrant *grant);
void sb_grant_unref (SbGrant *grant);

/* Letters, digits and a few signs, so that a name is safe in a command. */
gboolean sb_check_account_name (const char *name, SbError code, GError **error);

/* Whether toolsAllowed covers @name, which may be a pattern itself. */
gboolean sb_grant_allows_tool (const SbGrant *grant, const char *name);

/* Whether it has any host, or any server. */
gboolean sb_grant_reaches_out (const SbGrant *grant);

/* Whether its domainsAllowed include "*". */
gboolean sb_grant_reaches_anywhere (const SbGrant *grant);

/* Its hosts, with those of its accounts. With an @account, only those that are not that one's. A
 * server on this machine counts as "*" if one of the allowed tools may reach the outside world. */
GStrv sb_grant_list_hosts (const SbGrant *grant, const char *account);

/* Whether each of their accounts leads to the same hosts. */
gboolean sb_grant_has_same_terms (const SbGrant *grant, const SbGrant *other);

/* Its account of the number @index among those that are a browser's login, or NULL. A run is handed
 * such a login itself, so no request is signed with it. */
const char *sb_grant_get_login (const SbGrant *grant, guint index);

/* Whether the user has to approve a source before it reads, or writes, with @account. With NULL,
 * with any of its accounts. */
gboolean sb_grant_guards_account (const SbGrant *grant, const char *account, gboolean is_write);

/* @permission is a method's, and is absent if it needs none. */
gboolean sb_grant_has (const SbGrant *grant, SbJson permission);

/* @granted_by is the manifest's, and is absent for a plugin that has to be named. */
gboolean sb_grant_has_plugin (const SbGrant *grant, const char *id, SbJson granted_by);

/* The line of metadata that gives @permission: a flag, such as fsEnabled, or else a type. */
char *sb_permission_describe (SbJson permission);

/* Names one thing, other than a plugin, that @wanted has and @grant lacks, or returns NULL. */
char *sb_grant_find_excess (const SbGrant *grant, const SbGrant *wanted);

/* Writes the permissions under the names that metadata gives them, and their terms. */
void sb_grant_write (const SbGrant *grant, GString *out, const char *key);

/* The same as text, with only what the metadata itself says. */
char *sb_grant_describe_declared (const SbGrant *grant);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbGrant, sb_grant_unref)
