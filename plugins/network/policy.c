/* SPDX-License-Identifier: MIT */

#include "network/policy.h"

#include "base/hosts.h"
#include "base/reason.h"
#include "common/host.h"
#include "network/address.h"

/* In the user's lists, an entry without a port stands for every port. */
static gboolean
is_listed (const char *key, const char *host, guint16 port)
{
  g_auto (GStrv) patterns = sb_host_patterns_parse (sb_host_config (key), NULL);

  return patterns != NULL &&
         sb_host_patterns_match ((const char *const *) patterns, SB_PORTS_ANY, host, port);
}

/* The command that adds @target to the user's list @key. */
static char *
command_to_add (const char *key, const SbTarget *target)
{
  const char *now = sb_host_config (key);
  g_autofree char *list = g_strdup_printf ("%s%s%s:%u", now != NULL ? now : "",
                                           now != NULL ? ";" : "", target->host, target->port);
  g_autofree char *quoted = g_shell_quote (list);

  return g_strdup_printf ("sunaba config set %s %s", key,
                          strpbrk (list, ";,*[ ") != NULL ? quoted : list);
}

/* A browser's login allows its hosts, but signs nothing. */
static gboolean
find_account (SbJson permissions, const SbTarget *target, char **account, gboolean *is_allowed,
              GError **error)
{
  SbJson key, terms;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (permissions, "accountTerms"));
       sb_json_next (&iter, &key, &terms);)
    {
      g_auto (GStrv) hosts = sb_json_to_strv (sb_json_get (terms, "hosts"));
      g_autofree char *name = sb_json_to_string (key);

      if (!sb_host_patterns_match ((const char *const *) hosts, SB_PORTS_WEB, target->host,
                                   target->port))
        continue;

      *is_allowed = TRUE;
      if (sb_json_is_true (sb_json_get (terms, "isLogin")))
        continue;
      if (*account != NULL)
        return sb_fail (
            error, SB_ERROR_PERMISSION_DENIED,
            "The accounts %s and %s are both for %s. Name only one of them in metadata.accounts.",
            *account, name, target->pattern);

      *account = g_steal_pointer (&name);
    }

  return TRUE;
}

gboolean
sb_policy_check_host (SbJson permissions, const SbTarget *target, char **account, GError **error)
{
  g_auto (GStrv) domains = sb_json_to_strv (sb_json_get (permissions, "domainsAllowed"));
  g_autofree char *command = NULL;
  gboolean is_accounts = FALSE;

  if (!sb_json_is_true (sb_json_get (permissions, "networkEnabled")))
    return sb_fail_for (
        error, SB_REASON ("site-not-declared", target->pattern), SB_ERROR_NETWORK_DENIED,
        "This tool has no network access. Add to its metadata: networkEnabled: true, "
        "domainsAllowed: [\"%s\"]",
        target->pattern);

  if (!find_account (permissions, target, account, &is_accounts, error))
    return FALSE;
  if (!is_accounts && !sb_host_patterns_match ((const char *const *) domains, SB_PORTS_WEB,
                                               target->host, target->port))
    return sb_fail_for (
        error, SB_REASON ("site-not-declared", target->pattern), SB_ERROR_NETWORK_DENIED,
        "%s is not among this tool's hosts. Add \"%s\" to metadata.domainsAllowed%s.",
        target->pattern, target->pattern,
        domains[0] == NULL && sb_json_get (permissions, "accounts").text != NULL
            ? ", with networkEnabled: true"
            : "");

  if (is_listed ("network.deny", target->host, target->port))
    return sb_fail_for (
        error, SB_REASON ("site-blocked", target->pattern), SB_ERROR_NETWORK_DENIED,
        "The user has blocked %s for every tool, with network.deny in the configuration.",
        target->pattern);

  if (sb_host_config ("network.allow") == NULL ||
      is_listed ("network.allow", target->host, target->port))
    return TRUE;

  command = command_to_add ("network.allow", target);
  return sb_fail_for (
      error, SB_REASON ("site-not-allowed", target->pattern), SB_ERROR_NETWORK_DENIED,
      "%s is not among the hosts that the user allows. The user can add it with: %s",
      target->pattern, command);
}

gboolean
sb_policy_check_signing (const char *account, const SbTarget *target, GError **error)
{
  g_autofree char *command = NULL;

  if (sb_target_is_secure (target) ||
      is_listed ("network.allow-private", target->host, target->port))
    return TRUE;

  command = command_to_add ("network.allow-private", target);
  return sb_fail_for (
      error, SB_REASON ("site-unencrypted", target->pattern), SB_ERROR_NETWORK_DENIED,
      "The account %s is not sent over plain http. Use https. If %s is on the user's own machine or network, they can allow it with: %s",
      account, target->pattern, command);
}

gboolean
sb_policy_grants_private (SbJson permissions, const SbTarget *target)
{
  g_auto (GStrv) hosts = sb_json_to_strv (sb_json_get (permissions, "privateHosts"));

  return sb_host_patterns_match ((const char *const *) hosts, SB_PORTS_WEB, target->host,
                                 target->port);
}

static gboolean
may_be_private (const SbTarget *target)
{
  return target->may_be_private || is_listed ("network.allow-private", target->host, target->port);
}

GList *
sb_policy_filter_addresses (const SbTarget *target, GList *addresses, GError **error)
{
  gboolean host_may_be_private = may_be_private (target);
  g_autofree char *command = NULL;
  gboolean any_denied = FALSE;
  GList *allowed = NULL;

  for (GList *link = addresses; link != NULL; link = link->next)
    {
      g_autofree char *text = g_inet_address_to_string (link->data);
      g_autofree char *host = sb_host_normalize (text);

      if (host == NULL || is_listed ("network.deny", host, target->port))
        any_denied = TRUE;
      else if (host_may_be_private || is_listed ("network.allow-private", host, target->port) ||
               sb_address_is_public (link->data))
        allowed = g_list_append (allowed, link->data);
    }

  if (allowed != NULL)
    return allowed;

  command = command_to_add ("network.allow-private", target);
  if (any_denied)
    sb_fail_for (error, SB_REASON ("site-blocked", target->pattern), SB_ERROR_NETWORK_DENIED,
                 "The user has blocked the address of %s, with network.deny in the configuration.",
                 target->pattern);
  else
    sb_fail_for (error, SB_REASON ("site-local", target->pattern), SB_ERROR_NETWORK_DENIED,
                 "%s is on this machine or a private network. Only the user can allow it, with: %s",
                 target->pattern, command);
  return NULL;
}

static gboolean
is_local_name (const char *host)
{
  static const char *const suffixes[] = {
    ".arpa", ".corp",  ".home",        ".internal", ".intranet",
    ".lan",  ".local", ".localdomain", ".private",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (suffixes); i++)
    if (g_str_has_suffix (host, suffixes[i]))
      return TRUE;

  return strchr (host, '.') == NULL;
}

/* Whoever owns a name can hide it from us, and give the proxy a private address.
 * Over https, the server there would still need a certificate for the name. */
gboolean
sb_policy_check_unresolved (const SbTarget *target, GError **error)
{
  gboolean is_local = is_local_name (target->host);
  g_autofree char *command = NULL;

  if ((sb_target_is_secure (target) && !is_local) || may_be_private (target))
    return TRUE;

  command = command_to_add ("network.allow-private", target);
  return sb_fail_for (error, SB_REASON ("site-local", target->pattern), SB_ERROR_NETWORK_DENIED,
                      "%s has no address on this machine, and the proxy might find it on a private "
                      "network. %s can allow it, with: %s",
                      target->pattern, is_local ? "Only the user" : "Use https, or the user",
                      command);
}
