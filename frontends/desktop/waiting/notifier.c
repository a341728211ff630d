/* SPDX-License-Identifier: MIT */

#include "desktop/waiting/notifier.h"

#include "desktop/waiting/state.h"
#include "desktop/waiting/waiting-words.h"

#define ID "waiting"
#define PER_MINUTE 5
#define MAX_BODY_CHARS 200

static struct
{
  GHashTable *told; /* of the items that still wait: see identify() */
  char *subject;    /* the one item that the notification is about, or NULL */
  guint n_sent;     /* within the last minute */
} notifier;

/* A run may ask one question after another. */
static char *
identify (SbJson item)
{
  g_autofree char *id = sb_json_get_string (item, "id");
  g_autofree char *token = sb_json_get_string (item, "token");

  return g_strjoin (" ", id, token, NULL);
}

static gboolean
is_worth_telling (SbJson item)
{
  return sb_waiting_holds_up_work (item) && !sb_json_is_true (sb_json_get (item, "isPrompted"));
}

/* The sentence holds names that a tool chose, and some servers read a body as markup. */
static GNotification *
tell_of_item (SbJson item)
{
  SbRemedy remedy = sb_waiting_get_remedy (item);
  g_autofree char *sentence = sb_word_waiting (item);
  g_autofree char *body = sb_shorten (sentence, MAX_BODY_CHARS);
  g_autofree char *target = sb_json_get_string (item, remedy.target_key);
  GNotification *notification = g_notification_new (_ ("Waiting for You"));

  g_notification_set_body (notification, g_strdelimit (body, "<>&", '_'));
  if (remedy.only_asks)
    g_notification_set_default_action_and_target (notification, remedy.action, "s", target);
  else
    g_notification_set_default_action (notification, "app.show-waiting");
  return notification;
}

static GNotification *
tell_of_all (void)
{
  g_autofree char *title = sb_word_waiting_count (sb_json_count (sb_state_get_waiting ()));
  GNotification *notification = g_notification_new (title);

  g_notification_set_default_action (notification, "app.show-waiting");
  return notification;
}

static void update (void);

static void
on_minute_over (gpointer user_data)
{
  if (notifier.n_sent-- == PER_MINUTE)
    update ();
}

/* Of @item, or if that is absent, of all. */
static void
tell (SbJson item)
{
  g_autoptr (GNotification) notification = item.text != NULL ? tell_of_item (item) : tell_of_all ();

  g_free (notifier.subject);
  notifier.subject = item.text != NULL ? identify (item) : NULL;
  notifier.n_sent++;
  g_timeout_add_once (G_TIME_SPAN_MINUTE / 1000, on_minute_over, NULL);
  g_application_send_notification (g_application_get_default (), ID, notification);
}

static void
withdraw_if_settled (GHashTable *before)
{
  if (notifier.subject != NULL
          ? g_hash_table_contains (notifier.told, notifier.subject)
          : g_hash_table_size (notifier.told) > 0 || g_hash_table_size (before) == 0)
    return;

  g_clear_pointer (&notifier.subject, g_free);
  g_application_withdraw_notification (g_application_get_default (), ID);
}

/* An assistant that tries script after script must not fill the screen. What has to be held back
 * stays new, and is told of later. */
static void
update (void)
{
  g_autoptr (GHashTable) before = notifier.told;
  SbJson item, newest = SB_JSON_NONE;
  guint n_new = 0;

  notifier.told = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (SbJsonIter iter = sb_json_iter (sb_state_get_waiting ()); sb_json_next (&iter, NULL, &item);)
    {
      g_autofree char *key = identify (item);
      gboolean is_new = !g_hash_table_contains (before, key);

      if (!is_worth_telling (item) || (is_new && notifier.n_sent == PER_MINUTE))
        continue;
      if (is_new && n_new++ == 0)
        newest = item;
      g_hash_table_add (notifier.told, g_steal_pointer (&key));
    }

  if (n_new > 0)
    tell (n_new == 1 ? newest : SB_JSON_NONE);
  else
    withdraw_if_settled (before);
}

void
sb_notifier_start (void)
{
  notifier.told = g_hash_table_new (g_str_hash, g_str_equal);
  g_signal_connect (sb_state_get (), "waiting-changed", update, NULL);
}
