/* SPDX-License-Identifier: MIT */

#include "browser/last-reading.h"

#include "base/json-writer.h"
#include "browser/devtools.h"
#include "browser/storage.h"

#define PATIENCE_MS 20000

/* What a page writes as it closes arrives after Chromium has said that it has gone. */
#define LAST_WRITES_MS 750

static struct
{
  void (*done) (void); /* NULL before the start, and after the end */
  char *target;
  char *session;
  guint n_visited;
} reading;

static void
end (gpointer user_data)
{
  void (*done) (void) = g_steal_pointer (&reading.done);

  if (done != NULL)
    done ();
}

static void
visit_next (gpointer user_data)
{
  const char *origin = sb_storage_get_origin (reading.n_visited++);
  g_autofree char *params = sb_json_object ("url", origin, NULL);

  if (origin != NULL)
    sb_devtools_call (reading.session, "Page.navigate", params, NULL, NULL);
  else
    end (NULL);
}

static void
on_attached (SbJson result, gpointer user_data)
{
  if ((reading.session = sb_json_get_string (result, "sessionId")) == NULL)
    {
      end (NULL);
      return;
    }

  sb_devtools_call (reading.session, "Network.setBypassServiceWorker", "{\"bypass\":true}", NULL,
                    NULL);
  sb_devtools_call (reading.session, "Fetch.enable", NULL, NULL, NULL);
  visit_next (NULL);
}

static void
on_created (SbJson result, gpointer user_data)
{
  reading.target = sb_json_get_string (result, "targetId");
}

void
sb_last_reading_prepare (void)
{
  sb_devtools_call (NULL, "Target.createTarget", "{\"url\":\"about:blank\",\"hidden\":true}",
                    on_created, NULL);
}

static void
attach (gpointer user_data)
{
  g_autoptr (GString) params = sb_json_new ('{');

  sb_json_add_string (params, "targetId", reading.target);
  sb_json_add_boolean (params, "flatten", TRUE);
  sb_json_close (params, '}');
  sb_devtools_call (NULL, "Target.attachToTarget", params->str, on_attached, NULL);
}

void
sb_last_reading_start (void (*done) (void))
{
  reading.done = done;
  g_timeout_add_once (LAST_WRITES_MS, attach, NULL);
  g_timeout_add_once (PATIENCE_MS, end, NULL);
}

static void
answer_with_nothing (SbJson request)
{
  g_autoptr (GString) params = sb_json_new ('{');

  sb_json_add (params, "requestId", sb_json_get (request, "requestId"));
  sb_json_add_int (params, "responseCode", 200);
  sb_json_add (params, "responseHeaders",
               sb_json_of ("[{\"name\":\"Content-Type\",\"value\":\"text/plain\"}]"));
  sb_json_add_string (params, "body", "");
  sb_json_close (params, '}');
  sb_devtools_call (reading.session, "Fetch.fulfillRequest", params->str, NULL, NULL);
}

void
sb_last_reading_note (const char *message)
{
  if (reading.session == NULL)
    return;

  if (sb_devtools_is_event (message, "Fetch.requestPaused"))
    answer_with_nothing (sb_json_get (sb_json_of (message), "params"));
  else if (sb_devtools_is_event (message, "Page.frameNavigated\""))
    sb_storage_flush (visit_next, NULL);
}
