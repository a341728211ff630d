/* SPDX-License-Identifier: MIT */

#include "browser/devtools.h"

#include <string.h>
#include <sys/socket.h>

#include "base/json-writer.h"
#include "base/stream.h"

#define REPLY_START "{\"id\":"
#define EVENT_START "{\"method\":\""

/* Puppeteer counts its commands up from 1. */
#define FIRST_ID (1 << 30)

typedef struct
{
  SbReplyFunc func;
  gpointer user_data;
} Command;

static SbStream *chromium;
static SbMessageFunc on_message;
static GHashTable *commands; /* by id */

gsize
sb_devtools_measure (const char *data, gsize length, gsize *searched)
{
  const char *end = memchr (data + *searched, '\0', length - *searched);

  *searched = end != NULL ? 0 : length;
  return end != NULL ? end + 1 - data : 0;
}

gboolean
sb_devtools_is_event (const char *message, const char *prefix)
{
  return strncmp (message, EVENT_START, strlen (EVENT_START)) == 0 &&
         strncmp (message + strlen (EVENT_START), prefix, strlen (prefix)) == 0;
}

static gsize
on_input (const char *data, gsize length, gpointer user_data)
{
  static gsize searched;
  g_autofree Command *command = NULL;
  guint64 id = 0;

  if ((length = sb_devtools_measure (data, length, &searched)) == 0)
    return 0;

  if (strncmp (data, REPLY_START, strlen (REPLY_START)) == 0)
    id = g_ascii_strtoull (data + strlen (REPLY_START), NULL, 10);
  if (id < FIRST_ID)
    on_message (data, length);
  else if (g_hash_table_steal_extended (commands, GUINT_TO_POINTER (id), NULL,
                                        (gpointer *) &command))
    command->func (sb_json_get (sb_json_of (data), "result"), command->user_data);
  return length;
}

/* The sandbox ends with Chromium. */
static void
on_ended (gboolean broken, gpointer user_data)
{
}

int
sb_devtools_open (SbMessageFunc func, GError **error)
{
  static const SbStreamHandlers handlers = { on_input, on_ended };
  int ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
    {
      sb_fail_errno (error, "Cannot make a socket for Chromium");
      return -1;
    }

  on_message = func;
  commands = g_hash_table_new (NULL, NULL);
  chromium = sb_stream_new (ends[0], &handlers, NULL);
  return ends[1];
}

void
sb_devtools_pass (const char *message, gsize length)
{
  sb_stream_write (chromium, &(struct iovec){ (char *) message, length }, 1, -1);
}

void
sb_devtools_call (const char *session, const char *method, const char *params, SbReplyFunc func,
                  gpointer user_data)
{
  static guint last_id = FIRST_ID;
  g_autoptr (GString) message = sb_json_new ('{');

  sb_json_add_int (message, "id", ++last_id);
  sb_json_add_string (message, "method", method);
  sb_json_add (message, "params", sb_json_of (params));
  sb_json_add_string (message, "sessionId", session);
  sb_json_close (message, '}');
  if (func != NULL)
    g_hash_table_insert (commands, GUINT_TO_POINTER (last_id),
                         g_memdup2 (&(Command){ func, user_data }, sizeof (Command)));
  sb_devtools_pass (message->str, message->len + 1);
}
