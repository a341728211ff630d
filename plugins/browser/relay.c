/* SPDX-License-Identifier: MIT */

#include "browser/relay.h"

#include <fcntl.h>

#include "base/json-writer.h"
#include "base/stream.h"
#include "browser/devtools.h"
#include "browser/jar.h"
#include "browser/raw-cookies.h"
#include "browser/storage.h"

/* Chromium has no event for a cookie that a page's script sets. */
#define LOOK_INTERVAL_MS 200

static struct
{
  SbStream *to_script;
  gboolean is_keeping;

  GString *held;       /* whole messages for the script */
  gboolean is_looking; /* from asking for the cookies until they are stored */
  gsize covered;       /* how much of what is held came before that question */
  char *cookies;       /* as they were last seen */
  gboolean has_new_storage;
  char *items; /* that are being stored */
} relay;

static void
send_to_script (const char *data, gsize length)
{
  sb_stream_write (relay.to_script, &(struct iovec){ (char *) data, length }, 1, -1);
}

static void on_cookies (SbJson result, gpointer user_data);

static gboolean
look (gpointer user_data)
{
  if (!relay.is_looking)
    {
      relay.is_looking = TRUE;
      relay.covered = relay.held->len;
      sb_devtools_call (NULL, "Storage.getCookies", NULL, on_cookies, NULL);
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
    send_to_script (held->str, relay.covered);
  if (relay.held->len > 0 || relay.has_new_storage)
    look (NULL);
}

static void
on_stored (const sunaba_error *failure)
{
  g_autoptr (GString) event = sb_json_new ('{');
  g_autofree char *items = g_steal_pointer (&relay.items);
  g_autofree char *reason =
      failure != NULL ? g_strconcat (failure->code, ": ", failure->message, NULL) : NULL;

  sb_json_add_string (event, "method", "Sunaba.session");
  sb_json_open (event, "params", '{');
  sb_json_add (event, "items", sb_json_of (items));
  sb_json_open (event, "leftOut", '[');
  sb_storage_write_left_out (event);
  sb_jar_write_left_out (event);
  sb_json_close (event, ']');
  sb_json_add_string (event, "stored", sb_jar_get_digest ());
  sb_json_add_string (event, "failure", reason);
  g_string_append (event, "}}");
  send_to_script (event->str, event->len + 1);
  release_messages ();
}

static void
on_cookies (SbJson result, gpointer user_data)
{
  SbJson listed = sb_json_get (result, "cookies");
  g_autofree char *cookies = listed.text != NULL ? sb_raw_cookies_complete (listed) : NULL;
  gboolean has_changed = relay.has_new_storage || g_strcmp0 (cookies, relay.cookies) != 0;
  GString *items;

  relay.has_new_storage = FALSE;
  if (cookies == NULL || !has_changed)
    {
      release_messages ();
      return;
    }

  g_free (relay.cookies);
  relay.cookies = g_steal_pointer (&cookies);
  items = sb_json_new ('[');
  sb_json_add_members (items, sb_json_of (relay.cookies));
  sb_storage_write (items);
  relay.items = sb_json_end (items);
  sb_jar_update (sb_json_of (relay.items), on_stored);
}

static void
on_new_storage (void)
{
  relay.has_new_storage = TRUE;
  look (NULL);
}

static void
on_chromium_message (const char *message, gsize length)
{
  sb_storage_note (message);
  if (!relay.is_keeping)
    {
      send_to_script (message, length);
      return;
    }

  /* Only storage.c has asked for these, and they may be many. */
  if (sb_devtools_is_event (message, "DOMStorage.") ||
      sb_devtools_is_event (message, "Storage.indexedDB"))
    return;

  sb_raw_cookies_note (message);
  g_string_append_len (relay.held, message, (gssize) length);
  look (NULL);
}

static gsize
on_script_input (const char *data, gsize length, gpointer user_data)
{
  static gsize searched;

  if ((length = sb_devtools_measure (data, length, &searched)) > 0)
    sb_devtools_pass (data, length);
  return length;
}

/* The sandbox ends with the script. */
static void
on_ended (gboolean broken, gpointer user_data)
{
}

/* Returns: (nullable): the hosts of the run's login. */
static GStrv
find_login_hosts (sunaba_call *call)
{
  SbJson permissions = sb_json_get (sb_json_of (sb_host->caller (call)), "permissions");
  SbJson terms;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (permissions, "accountTerms"));
       sb_json_next (&iter, NULL, &terms);)
    if (sb_json_is_true (sb_json_get (terms, "isLogin")))
      return sb_json_to_strv (sb_json_get (terms, "hosts"));

  return NULL;
}

gboolean
sb_relay_insert (sunaba_call *call, SbJson session, int *commands, int *replies, GError **error)
{
  static const SbStreamHandlers from_script = { on_script_input, on_ended };
  static GStrv hosts;
  int chromiums_end;

  hosts = find_login_hosts (call);
  if (!sb_storage_init (session, hosts, on_new_storage, error) ||
      (chromiums_end = sb_devtools_open (on_chromium_message, error)) < 0)
    return FALSE;

  sb_jar_init (hosts);
  sb_stream_new (*commands, &from_script, NULL);
  relay.to_script = sb_stream_new (*replies, &from_script, NULL);
  relay.held = g_string_new (NULL);
  *commands = chromiums_end;
  *replies = fcntl (chromiums_end, F_DUPFD_CLOEXEC, 3);
  return TRUE;
}

void
sb_relay_keep (sunaba_call *call)
{
  /* Only a one-off script can find a browser that was started without persistSession. */
  if (relay.to_script == NULL)
    {
      sb_host->fail (call, &(sunaba_error){ "permission_denied",
                                            "Only an installed tool has it. Install it first." });
      return;
    }

  if (!relay.is_keeping)
    g_timeout_add (LOOK_INTERVAL_MS, look, NULL);
  relay.is_keeping = TRUE;
  sb_jar_note_stored (sb_host->get_string (call, "session"));
  sb_storage_start ();

  /* The script is told of the session in any case. */
  on_new_storage ();
  sb_host->complete (call, NULL);
}

static void
on_flushed (gpointer call)
{
  g_autoptr (GString) result = sb_json_new ('{');

  sb_json_open (result, "unread", '[');
  if (relay.is_keeping)
    sb_storage_write_unread (result);
  sb_json_close (result, ']');
  sb_host_complete (call, sb_json_finish (result));
}

void
sb_relay_flush (sunaba_call *call)
{
  if (relay.is_keeping)
    sb_storage_flush (on_flushed, call);
  else
    on_flushed (call);
}
