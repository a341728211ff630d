/* SPDX-License-Identifier: MIT */

#include <gio/gio.h>

#include "base/json-writer.h"
#include "common/host.h"
#include "notify/words.h"

#define PER_MINUTE 5
#define TIMEOUT_MS 1000

/* When the last ones were shown. */
typedef struct
{
  gint64 shown_us[PER_MINUTE];
  guint n_shown;
} Ring;

/* The second is for what waits for the user, which a tool's chatter must not crowd out. */
static Ring rings[2];

typedef struct
{
  sunaba_call *call;
  SbJson params;
} Notice;

static void
finish (Notice *notice)
{
  sb_host_complete (notice->call, sb_json_of ("{}"));
  g_free (notice);
}

static void
on_shown (GObject *connection, GAsyncResult *result, gpointer notice)
{
  g_dbus_connection_close (G_DBUS_CONNECTION (connection), NULL, NULL, NULL);
  finish (notice);
}

static void
on_connected (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Notice *notice = user_data;
  g_autoptr (GDBusConnection) connection = g_dbus_connection_new_for_address_finish (result, NULL);
  g_autofree char *summary = NULL;
  g_autofree char *body = NULL;
  g_autofree char *markup = NULL;

  sb_word_notification (notice->params, &summary, &body);
  markup = g_markup_escape_text (body, -1);
  if (connection == NULL)
    finish (notice);
  else
    g_dbus_connection_call (
        connection, "org.freedesktop.Notifications", "/org/freedesktop/Notifications",
        "org.freedesktop.Notifications", "Notify",
        g_variant_new ("(susssasa{sv}i)", "Sunaba", 0, "", summary, markup, NULL, NULL, -1), NULL,
        G_DBUS_CALL_FLAGS_NONE, TIMEOUT_MS, NULL, on_shown, notice);
}

static void
show (Notice *notice)
{
  const char *address = g_getenv ("DBUS_SESSION_BUS_ADDRESS");
  Ring *ring = &rings[sb_json_is_true (sb_json_get (notice->params, "needsUser"))];
  gint64 *oldest_us = &ring->shown_us[ring->n_shown % PER_MINUTE];

  if (address == NULL ||
      (ring->n_shown >= PER_MINUTE && g_get_monotonic_time () - *oldest_us < G_TIME_SPAN_MINUTE))
    {
      finish (notice);
      return;
    }

  ring->n_shown++;
  *oldest_us = g_get_monotonic_time ();
  g_dbus_connection_new_for_address (address,
                                     G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT |
                                         G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION,
                                     NULL, NULL, on_connected, notice);
}

/* The window's own notification leads to the right dialog, so this one would only be a second. */
static void
on_window_known (const sunaba_message *result, const sunaba_error *error, void *notice)
{
  if (sb_json_is_true (sb_json_get (sb_message_json (result), "isShown")))
    finish (notice);
  else
    show (notice);
}

static gboolean
is_about_waiting (SbJson params)
{
  return sb_json_is_true (sb_json_get (params, "needsUser")) ||
         sb_json_equals (sb_json_get (params, "event"), "waits-for-approval") ||
         sb_json_equals (sb_json_get (params, "event"), "waits-for-settings");
}

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *params)
{
  static const sunaba_listener listener = { .done = on_window_known };
  Notice *notice = g_memdup2 (&(Notice){ call, sb_message_json (params) }, sizeof (Notice));
  g_autofree char *task = sb_json_get_string (sb_json_get (notice->params, "task"), "taskId");
  g_autofree char *asked = sb_json_object ("taskId", task, NULL);

  if (task != NULL || is_about_waiting (notice->params))
    sb_host_call (NULL, "waiting.is-shown", sb_json_of (asked), &listener, notice);
  else
    show (notice);
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .init = sb_plugin_init,
  .invoke = invoke,
};
