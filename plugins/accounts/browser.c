/* SPDX-License-Identifier: MIT */

#include "accounts/browser.h"

#include <libpsl.h>
#include <string.h>

#include "base/json-writer.h"
#include "base/reason.h"
#include "common/browser-session.h"
#include "common/url.h"

/* The domain that someone has registered, or for an address, that. */
static char *
find_site (const char *pattern)
{
  g_autofree char *url = g_strconcat ("https://", pattern, NULL);
  g_autofree char *host = NULL;
  const char *site;

  if (!g_uri_split_network (url, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL))
    return NULL;

  site = g_hostname_is_ip_address (host) ? NULL : psl_registrable_domain (psl_builtin (), host);
  return g_strdup (site != NULL ? site : host);
}

/* An identity provider's cookies would give tools all that the user has there. So only the hosts of
 * the site itself are proposed. */
static void
write_hosts (const char *own, SbJson reached, GString *out)
{
  g_autoptr (GString) others = sb_json_new ('[');
  g_auto (GStrv) hosts = sb_json_to_strv (reached);
  g_autofree char *own_site = find_site (own);

  sb_json_open (out, "hosts", '[');
  sb_json_add_string (out, NULL, own);
  for (char **host = hosts; *host != NULL; host++)
    {
      g_autofree char *site = find_site (*host);

      if (!g_str_equal (*host, own))
        sb_json_add_string (g_strcmp0 (site, own_site) == 0 ? out : others, NULL, *host);
    }

  sb_json_close (out, ']');
  sb_json_add (out, "otherHosts", sb_json_finish (others));
}

typedef struct
{
  sunaba_call *call;
  char *host;
} Opening;

static void
on_closed (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  g_autofree Opening *opening = user_data;
  g_autofree char *host = opening->host;
  g_autoptr (GString) out = sb_json_new ('{');
  SbJson data, receipt;

  if (failure != NULL)
    {
      sb_host->fail (opening->call, failure);
      return;
    }

  sb_json_unpack (sb_message_json (result), "data", &data, "receipt", &receipt, NULL);
  write_hosts (host, sb_json_get (receipt, "hosts"), out);
  sb_json_add (out, "refusedHosts", sb_json_get (receipt, "refusedHosts"));
  sb_json_add (out, "login", data);
  sb_host_complete (opening->call, sb_json_finish (out));
}

/* The sign-in may lead anywhere. Only the address that the user gave may be a private one. */
static char *
write_request (SbJson params, const char *host)
{
  GString *out = sb_json_new ('{');

  sb_json_add_string (out, "role", "sign-in");
  sb_json_add (out, "display", sb_json_get (params, "display"));
  sb_json_open (out, "options", '{');
  sb_json_add (out, "url", sb_json_get (params, "url"));
  sb_json_add (out, "languages", sb_json_get (params, "languages"));
  sb_json_close (out, '}');
  sb_json_open (out, "permissions", '{');
  sb_json_add_string (out, "type", "puppeteer");
  sb_json_add_boolean (out, "networkEnabled", TRUE);
  sb_json_add_strv (out, "domainsAllowed", (const char *const[]){ "*", NULL });
  sb_json_add_strv (out, "privateHosts", (const char *const[]){ host, NULL });
  sb_json_close (out, '}');
  return sb_json_end (out);
}

gboolean
sb_browser_check_url (SbJson url, GError **error)
{
  g_autofree char *text = sb_json_to_string (url);

  /* A single-page app may have its route there. */
  text[strcspn (text, "#")] = '\0';
  return sb_check_login_url ("--browser", text, error);
}

void
sb_browser_open (sunaba_call *call, SbJson params)
{
  static const sunaba_listener listener = { .done = on_closed };
  g_autofree char *url = sb_json_get_string (params, "url");
  g_autofree char *request = NULL;
  g_autoptr (GError) error = NULL;
  Opening opening = { call };

  if (!sb_browser_check_url (sb_json_get (params, "url"), &error))
    {
      sb_host_fail (call, error);
      return;
    }

  opening.host = sb_url_to_pattern (url);
  request = write_request (params, opening.host);
  sb_host_call (call, "plugins.open-window", sb_json_of (request), &listener,
                g_memdup2 (&opening, sizeof opening));
}

char *
sb_browser_make_secret (SbJson login, SbJson hosts, GError **error)
{
  g_auto (GStrv) patterns = sb_json_to_strv (hosts);
  g_autoptr (GString) session = sb_json_new ('[');
  g_autofree char *id = g_uuid_string_random ();
  g_autofree char *listed = sb_json_join (hosts);
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (login, "items"));
       sb_json_next (&iter, NULL, &item);)
    if (sb_item_is_for (item, (const char *const *) patterns))
      sb_json_add (session, NULL, item);

  if (session->len == 1)
    {
      sb_fail_for (
          error, SB_REASON ("sign-in-empty", listed), SB_ERROR_NOT_FOUND,
          "The browser had no cookie or storage of %s, so nothing was stored. Sign in before you close the window. If the site has led you to another host, give that address.",
          listed);
      return NULL;
    }

  sb_json_add (session, NULL, sb_json_get (login, "userAgent"));
  sb_json_close (session, ']');
  return sb_json_object ("id", id, "session", session->str, NULL);
}
