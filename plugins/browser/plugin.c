/* SPDX-License-Identifier: MIT */

#include <glib-unix.h>
#include <string.h>
#include <sys/socket.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "browser/authorities.h"
#include "browser/chromium.h"
#include "browser/relay.h"
#include "browser/socks.h"
#include "browser/transfers.h"
#include "browser/window.h"

/* Returns Chromium's end, or -1. */
static int
emit_socket (sunaba_call *call, const char *name)
{
  int ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
    return -1;

  g_unix_set_fd_nonblocking (ends[0], TRUE, NULL);
  sb_host_emit (call, name, sb_json_of ("null"), ends[0]);
  close (ends[0]);
  return ends[1];
}

/* Some sites end a login that goes on in what seems to be another browser. */
static char *
find_user_agent (SbJson session)
{
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (session); sb_json_next (&iter, NULL, &item);)
    if (sb_json_equals (sb_json_get (item, "key"), "userAgent") &&
        sb_json_get (item, "origin").text == NULL)
      return sb_json_get_string (item, "value");

  return NULL;
}

static gboolean
start_for_script (sunaba_call *call, guint16 socks_port, GError **error)
{
  const char *stored = sb_host->get_string (call, "session");
  g_autofd int commands = emit_socket (call, "commands");
  g_autofd int replies = commands >= 0 ? emit_socket (call, "replies") : -1;
  g_autofree char *user_agent = NULL;
  SbJson session = SB_JSON_NONE;

  if (replies < 0)
    return sb_fail_errno (error, "Cannot make a socket for Chromium");
  if ((stored != NULL &&
       !sb_json_parse (stored, strlen (stored), SB_MAX_JSON_DEPTH, &session, error)) ||
      (sb_host->get_number (call, "persistSession", 0) != 0 &&
       !sb_relay_insert (call, session, &commands, &replies, error)))
    return FALSE;

  user_agent = find_user_agent (session);
  if (!sb_chromium_start (&(SbChromium){ socks_port, commands, replies, user_agent }, error))
    return FALSE;

  sb_host->complete (call, NULL);
  return TRUE;
}

static void
on_authorities (const sunaba_message *result, const sunaba_error *failure, void *call)
{
  g_auto (GStrv) certificates =
      sb_json_to_strv (sb_json_get (sb_message_json (result), "certificates"));
  gboolean is_for_user = sb_host->get_string (call, "url") != NULL;
  g_autoptr (GError) error = NULL;
  guint16 port;

  /* Without the network plugin, there is no server to trust. */
  if (failure != NULL && !g_str_equal (failure->code, "not_found"))
    sb_host->fail (call, failure);
  else if (!sb_home_prepare (certificates, &error) || (port = sb_socks_listen (&error)) == 0 ||
           !(is_for_user ? sb_window_open : start_for_script) (call, port, &error))
    sb_host_fail (call, error);
}

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *params)
{
  static const sunaba_listener listener = { .done = on_authorities };

  if (g_str_equal (method, "browser.start") || g_str_equal (method, "browser.sign-in"))
    sb_host_call (call, "network.authorities", sb_json_of ("{}"), &listener, call);
  else if (g_str_equal (method, "browser.keep"))
    sb_relay_keep (call);
  else if (g_str_equal (method, "browser.flush"))
    sb_relay_flush (call);
  else if (g_str_equal (method, "browser.hold") || g_str_equal (method, "browser.release"))
    sb_socks_hold (call, g_str_equal (method, "browser.hold"));
  else if (g_str_equal (method, "browser.explain"))
    sb_socks_explain (call);
  else if (g_str_equal (method, "browser.append"))
    sb_upload_append (call, params);
  else
    sb_download_take (call);
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .minor = 1,
  .init = sb_plugin_init,
  .invoke = invoke,
};
