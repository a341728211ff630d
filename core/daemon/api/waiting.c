/* SPDX-License-Identifier: MIT */

/* An item's cause can go in many ways, each of which is announced under a topic of its own. So
 * while someone listens, the list is compared with the last one shortly after an announcement. */

#include "daemon/api/waiting.h"

#include "base/cleanup.h"
#include "base/json-writer.h"
#include "daemon/run/agenda.h"

#define REVIEW_DELAY_MS 100

static void
on_expired (gpointer user_data)
{
  SbHerald *herald = user_data;

  herald->expiry_timer = 0;
  sb_bus_announce_change (herald->runner->bus, "waiting");
}

static char *
list_items (SbHerald *herald, GError **error)
{
  g_autoptr (GString) items = sb_json_new ('[');
  gint64 expiry_ms;

  if (!sb_agenda_write (herald->runner, items, &expiry_ms, error))
    return NULL;

  sb_clear_source (&herald->expiry_timer);
  if (expiry_ms != 0)
    herald->expiry_timer = g_timeout_add_once (
        CLAMP (expiry_ms - g_get_real_time () / 1000 + 1, 0, G_MAXINT), on_expired, herald);
  return sb_json_end (g_steal_pointer (&items));
}

static void
review (gpointer user_data)
{
  SbHerald *herald = user_data;
  char *items = list_items (herald, NULL);

  herald->review_timer = 0;
  if (g_strcmp0 (items, herald->announced) != 0)
    sb_bus_announce_change (herald->runner->bus, "waiting");
  g_free (herald->announced);
  herald->announced = items;
}

/* A run can take an item off the list, but announces by itself what it adds. */
static void
on_announced (const char *name, SbJson event, gpointer user_data)
{
  SbHerald *herald = user_data;

  if (!sb_bus_has_subscribers (herald->runner->bus) ||
      sb_json_equals (sb_json_get (event, "topic"), "waiting"))
    g_clear_pointer (&herald->announced, g_free);
  else if (herald->review_timer == 0 &&
           (g_str_equal (name, "changed") || g_strcmp0 (herald->announced, "[]") != 0))
    herald->review_timer = g_timeout_add_once (REVIEW_DELAY_MS, review, herald);
}

void
sb_herald_start (SbHerald *herald, SbRunner *runner)
{
  herald->runner = runner;
  sb_bus_observe (runner->bus, on_announced, herald);
}

void
sb_herald_stop (SbHerald *herald)
{
  sb_clear_source (&herald->review_timer);
  sb_clear_source (&herald->expiry_timer);
  g_clear_pointer (&herald->announced, g_free);
  if (herald->runner != NULL)
    sb_bus_observe (herald->runner->bus, NULL, NULL);
}

static gboolean
waiting_list (SbHerald *herald, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *items = list_items (herald, error);

  sb_json_add (out, "items", sb_json_of (items));
  return items != NULL;
}

static gboolean
waiting_dismiss (SbHerald *herald, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *id = sb_json_get_string (params, "id");

  return sb_agenda_dismiss (herald->runner, id, error);
}

static gboolean
waiting_is_shown (SbHerald *herald, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *task = sb_json_get_string (params, "taskId");
  gboolean is_shown = sb_bus_has_subscriber_that (herald->runner->bus, "showsWaiting");
  g_autofree char *items = NULL;

  if (is_shown && task != NULL)
    {
      if ((items = list_items (herald, error)) == NULL)
        return FALSE;
      is_shown = sb_json_find (sb_json_of (items), "taskId", task).text != NULL;
    }

  sb_json_add_boolean (out, "isShown", is_shown);
  return TRUE;
}

const SbMethod sb_api_waiting[] = {
  { "waiting.list", SB_QUICK, G_CALLBACK (waiting_list) },
  { "waiting.dismiss", SB_QUICK, G_CALLBACK (waiting_dismiss) },
  { "waiting.is-shown", SB_QUICK, G_CALLBACK (waiting_is_shown) },
  { NULL },
};
