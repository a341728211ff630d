/* SPDX-License-Identifier: MIT */

#include "notify/words.h"

#include <glib/gi18n.h>
#include <locale.h>

#include "base/places.h"
#include "base/words/errors.h"

#define WAITING N_ ("A scheduled run is waiting")
#define NOT_FIRING N_ ("A schedule is not running")
#define SEE_WHY N_ ("Open Sunaba to see why.")

typedef struct
{
  const char *name;
  const char *title;
  const char *body; /* unless a task or a reason says more */
} Event;

static const Event events[] = {
  { "run-failed", N_ ("A scheduled run failed"), SEE_WHY },
  { "not-firing", NOT_FIRING, SEE_WHY },
  { "clock-went-back", NOT_FIRING,
    N_ ("The clock has gone back. If it is right now, pause the schedule in Sunaba and resume it.") },
  { "watch-in-trouble", N_ ("A folder cannot be watched properly"),
    N_ ("New files may be noticed late, or not at all.") },
  { "waits-for-tool", WAITING,
    N_ ("Files have arrived, but the tool is missing or may not read them.") },
  { "waits-for-settings", WAITING,
    N_ ("Files have arrived. Open Sunaba to enter the settings or the account that the tool needs.") },
  { "waits-for-approval", WAITING, N_ ("Files have arrived. Open Sunaba to approve the tool.") },
  { "waits-for-configuration", WAITING, N_ ("Sunaba’s preferences have a mistake in them.") },
  { "waits-for-keyring", WAITING,
    N_ ("Unlock your keyring, so that the tool can have its settings.") },
  { "waits-for-disk", WAITING, N_ ("Sunaba cannot save its work. Check that the disk has room.") },
  { "question", N_ ("A question for you"), N_ ("Open Sunaba to answer.") },
  { "login-lapsed", N_ ("Your sign-in has expired"),
    N_ ("Tools cannot use it until you sign in again, under Access in Sunaba.") },
};

static const char *
translate (const char *text)
{
  return dgettext (SB_TEXT_DOMAIN, text);
}

static const Event *
find_event (SbJson name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (events); i++)
    if (sb_json_equals (name, events[i].name))
      return &events[i];

  return NULL;
}

static char *
word_event (const Event *event, SbJson params)
{
  g_autofree char *quote = sb_json_get_string (params, "quote");
  char *text = sb_word_failure (sb_json_get (params, "task"));

  if (text == NULL && quote != NULL)
    text = g_strdup_printf ("“%s”\n%s", quote, translate (event->body));
  if (text == NULL)
    text = sb_word_reason (sb_json_get (params, "reason"));
  return text != NULL ? text : g_strdup (translate (event->body));
}

/* The name keeps a tool from passing for another program. */
static void
word (SbJson params, char **summary, char **body)
{
  const Event *event = find_event (sb_json_get (params, "event"));
  g_autofree char *tool = sb_json_get_string (params, "tool");
  g_autofree char *title =
      event != NULL ? g_strdup (translate (event->title)) : sb_json_get_string (params, "title");

  *summary = g_strconcat (tool != NULL ? tool : translate (N_ ("A script")), ": ", title, NULL);
  *body = event != NULL ? word_event (event, params) : sb_json_get_string (params, "body");
  if (*body == NULL)
    *body = g_strdup ("");
}

/* The daemon's messages stay in English, so only this thread takes the user's language, and only
 * for now. A locale that is not installed gives 0, which uselocale() ignores. */
void
sb_word_notification (SbJson params, char **summary, char **body)
{
  g_autofree char *folder = sb_locale_path ();
  locale_t users = newlocale (LC_MESSAGES_MASK, "", (locale_t) 0);
  locale_t former = uselocale (users);

  bindtextdomain (SB_TEXT_DOMAIN, folder);
  bind_textdomain_codeset (SB_TEXT_DOMAIN, "UTF-8");
  word (params, summary, body);
  uselocale (former);
  if (users != (locale_t) 0)
    freelocale (users);
}
