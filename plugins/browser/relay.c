/* SPDX-License-Identifier: MIT */

#include "browser/relay.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>

#include "base/json-writer.h"
#include "base/stream.h"
#include "browser/jar.h"
#include "browser/raw-cookies.h"

/* Puppeteer counts its commands from 1. */
#define OWN_ID "2147483647"
#define OWN_REPLY "{\"id\":" OWN_ID ","

/* Chromium has no event for a cookie that a page's script sets. */
#define LOOK_INTERVAL_MS 200

static struct
{
  SbStream *chromium;
  SbStream *to_script;
  gboolean keeps_cookies;

  GString *held;       /* whole messages for the script */
  gboolean is_looking; /* from asking for the cookies until they are stored */
  gsize covered;       /* how much of what is held came before that question */
  char *cookies;       /* as they were last seen */
} relay;

static void
send_bytes (SbStream *stream, const char *data, gsize length)
{
  sb_stream_write (stream, &(struct iovec){ (char *) data, length }, 1, -1);
}

/* The length of the first message with its NUL, or 0. A long one comes in many pieces, and
 * @searched keeps each from being searched again. */
static gsize
measure_message (const char *data, gsize length, gsize *searched)
{
  const char *end = memchr (data + *searched, '\0', length - *searched);

  *searched = end != NULL ? 0 : length;
  return end != NULL ? end + 1 - data : 0;
}

static gboolean
look (gpointer user_data)
{
  static const char command[] = "{\"id\":" OWN_ID ",\"method\":\"Storage.getCookies\"}";

  if (!relay.is_looking)
    {
      relay.is_looking = TRUE;
      relay.covered = relay.held->len;
      send_bytes (relay.chromium, command, sizeof command);
    }

  return G_SOURCE_CONTINUE;
}

static void
release_messages (void)
{
  g_autoptr (GString) held = relay.held;

  /* A new string, so that a large message does not keep its memory. */
  relay.held = g_string_new_len (held->str + relay.covered, (gssize) (held->len - relay.covered));
  relay.is_looking = FALSE;
  if (relay.covered > 0)
    send_bytes (relay.to_script, held->str, relay.covered);
  if (relay.held->len > 0)
    look (NULL);
}

static void
on_stored (const sunaba_error *failure)
{
  g_autoptr (GString) event = sb_json_new ('{');
  g_autofree char *reason =
      failure != NULL ? g_strconcat (failure->code, ": ", failure->message, NULL) : NULL;

  sb_json_add_string (event, "method", "Sunaba.cookies");
  sb_json_open (event, "params", '{');
  sb_json_add (event, "cookies", sb_json_of (relay.cookies));
  sb_json_add_string (event, "failure", reason);
  g_string_append (event, "}}");
  send_bytes (relay.to_script, event->str, event->len + 1);
  release_messages ();
}

static void
on_cookies (SbJson reply)
{
  SbJson listed = sb_json_get (sb_json_get (reply, "result"), "cookies");
  g_autofree char *cookies = listed.text != NULL ? sb_raw_cookies_complete (listed) : NULL;

  if (cookies == NULL || g_strcmp0 (cookies, relay.cookies) == 0)
    {
      release_messages ();
      return;
    }

  g_free (relay.cookies);
  relay.cookies = g_steal_pointer (&cookies);
  sb_jar_update (sb_json_of (relay.cookies), on_stored);
}

static gsize
on_chromium_input (const char *data, gsize length, gpointer user_data)
{
  static gsize searched;

  if ((length = measure_message (data, length, &searched)) == 0)
    return 0;

  if (!relay.keeps_cookies)
    send_bytes (relay.to_script, data, length);
  else if (g_str_has_prefix (data, OWN_REPLY))
    on_cookies (sb_json_of (data));
  else
    {
      sb_raw_cookies_note (data);
      g_string_append_len (relay.held, data, (gssize) length);
      look (NULL);
    }

  return length;
}

static gsize
on_script_input (const char *data, gsize length, gpointer user_data)
{
  static gsize searched;

  if ((length = measure_message (data, length, &searched)) > 0)
    send_bytes (relay.chromium, data, length);
  return length;
}

/* The sandbox ends with Chromium, and with the script. */
static void
on_ended (gboolean broken, gpointer user_data)
{
}

gboolean
sb_relay_insert (int *commands, int *replies, GError **error)
{
  static const SbStreamHandlers from_chromium = { on_chromium_input, on_ended };
  static const SbStreamHandlers from_script = { on_script_input, on_ended };
  int ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
    return sb_fail_errno (error, "Cannot make a socket for Chromium");

  sb_stream_new (*commands, &from_script, NULL);
  relay.to_script = sb_stream_new (*replies, &from_script, NULL);
  relay.chromium = sb_stream_new (ends[0], &from_chromium, NULL);
  relay.held = g_string_new (NULL);
  *commands = ends[1];
  *replies = fcntl (ends[1], F_DUPFD_CLOEXEC, 3);
  return TRUE;
}

void
sb_relay_keep_cookies (sunaba_call *call)
{
  /* Only a one-off script can find a browser that was started without persistSession. */
  if (relay.chromium == NULL)
    {
      sb_host->fail (call, &(sunaba_error){ "permission_denied",
                                            "Only an installed tool has it. Install it first." });
      return;
    }

  if (!relay.keeps_cookies)
    g_timeout_add (LOOK_INTERVAL_MS, look, NULL);
  relay.keeps_cookies = TRUE;
  look (NULL);
  sb_host->complete (call, NULL);
}
