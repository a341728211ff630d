/* SPDX-License-Identifier: MIT */

#include "browser/window.h"

#include "base/cleanup.h"
#include "base/json-writer.h"
#include "browser/chromium.h"
#include "browser/devtools.h"
#include "browser/last-reading.h"
#include "browser/raw-cookies.h"
#include "browser/storage.h"

/* For a user who leaves by Exit in the menu, after which nothing can be asked. */
#define LOOK_INTERVAL_MS 200

/* Unless it is set to restore its tabs, Chromium deletes the session cookies as its last window
 * closes. And it must not offer to save a password, since its profile is thrown away. */
#define PREFERENCES "{\"session\":{\"restore_on_startup\":1},\"credentials_enable_service\":false}"

static struct
{
  sunaba_call *call; /* NULL once it has ended */
  char *cookies;     /* as they were last seen */
  char *user_agent;
  gboolean has_opened;
  gboolean has_closed;
} window;

static void
finish (void)
{
  g_autofree char *user_agent =
      sb_json_object ("key", "userAgent", "value", window.user_agent, NULL);
  g_autoptr (GString) result = sb_json_new ('{');

  if (window.call == NULL)
    return;

  sb_json_add (result, "userAgent", sb_json_of (user_agent));
  sb_json_open (result, "items", '[');
  sb_json_add_members (result, sb_json_of (window.cookies));
  sb_storage_write (result);
  sb_json_close (result, ']');
  sb_json_open (result, "leftOut", '[');
  sb_storage_write_left_out (result);
  sb_json_close (result, ']');
  sb_host_complete (g_steal_pointer (&window.call), sb_json_finish (result));
}

static void
on_cookies (SbJson result, gpointer is_last)
{
  SbJson listed = sb_json_get (result, "cookies");

  if (listed.text != NULL)
    {
      g_free (window.cookies);
      window.cookies = sb_raw_cookies_complete (listed);
    }
  if (is_last != NULL)
    sb_last_reading_start (finish);
}

static gboolean
look (gpointer user_data)
{
  if (!window.has_closed)
    sb_devtools_call (NULL, "Storage.getCookies", NULL, on_cookies, NULL);
  return !window.has_closed;
}

/* The headers of a response are needed for raw-cookies.h, but no body is. */
static void
on_attached (SbJson event)
{
  g_autofree char *session = sb_json_get_string (event, "sessionId");

  if (!window.has_opened)
    sb_last_reading_prepare ();
  window.has_opened = TRUE;
  sb_devtools_call (session, "Page.enable", NULL, NULL, NULL);
  sb_devtools_call (session, "Network.enable",
                    "{\"maxTotalBufferSize\":1,\"maxResourceBufferSize\":1,\"maxPostDataSize\":1}",
                    NULL, NULL);
  sb_devtools_call (session, "Runtime.runIfWaitingForDebugger", NULL, NULL, NULL);
}

static void
on_message (const char *message, gsize length)
{
  sb_storage_note (message);
  sb_raw_cookies_note (message);
  sb_last_reading_note (message);
  if (sb_devtools_is_event (message, "Target.attachedToTarget"))
    on_attached (sb_json_get (sb_json_of (message), "params"));
  else if (window.has_opened && !window.has_closed && sb_storage_count_pages () == 0)
    {
      window.has_closed = TRUE;
      sb_devtools_call (NULL, "Storage.getCookies", NULL, on_cookies, &window);
    }
}

static void
on_version (SbJson result, gpointer user_data)
{
  window.user_agent = sb_json_get_string (result, "userAgent");
}

/* It is all handed over at the end. */
static void
on_new_storage (void)
{
}

/* The user may have chosen Exit from its menu. */
static gboolean
on_exited (void)
{
  if (window.has_opened)
    finish ();
  return window.has_opened;
}

static gboolean
write_preferences (GError **error)
{
  g_mkdir_with_parents (SB_CHROMIUM_PROFILE "/Default", 0700);
  return g_file_set_contents (SB_CHROMIUM_PROFILE "/Default/Preferences", PREFERENCES, -1, error);
}

gboolean
sb_window_open (sunaba_call *call, guint16 socks_port, GError **error)
{
  g_autoptr (GString) target = sb_json_new ('{');
  g_autofd int chromiums_end = -1;
  SbChromium chromium = { socks_port, .on_exited = on_exited,
                          .languages = sb_host->get_string (call, "languages") };

  window.call = call;
  if (!write_preferences (error) || !sb_storage_init (SB_JSON_NONE, NULL, on_new_storage, error) ||
      (chromiums_end = sb_devtools_open (on_message, error)) < 0)
    return FALSE;

  chromium.commands = chromium.replies = chromiums_end;
  if (!sb_chromium_start (&chromium, error))
    return FALSE;

  sb_storage_start ();
  sb_json_add_string (target, "url", sb_host->get_string (call, "url"));
  sb_json_add_boolean (target, "newWindow", TRUE);
  sb_json_close (target, '}');
  sb_devtools_call (NULL, "Browser.getVersion", NULL, on_version, NULL);
  sb_devtools_call (
      NULL, "Target.setAutoAttach",
      "{\"autoAttach\":true,\"flatten\":true,\"waitForDebuggerOnStart\":true,\"filter\":[{\"type\":\"page\"}]}",
      NULL, NULL);
  sb_devtools_call (NULL, "Target.createTarget", target->str, NULL, NULL);
  g_timeout_add (LOOK_INTERVAL_MS, look, NULL);
  return TRUE;
}
