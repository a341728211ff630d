/* SPDX-License-Identifier: MIT */

#include "preparation.h"

#include <glib/gstdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/json-writer.h"
#include "base/message.h"
#include "base/reason.h"
#include "cache.h"
#include "common/host.h"
#include "script.h"

/* For so long, a one-off script gets the lock that the same imports got before. */
#define LOCK_LIFE_S (G_TIME_SPAN_DAY / G_TIME_SPAN_SECOND)

#define TOKEN_BYTES 24

typedef struct
{
  sunaba_call *call;
  gboolean is_anew;
  char *imports;
  char *lock_path;
  char *lock;
  char *token; /* while its script runs */
  char *draft_path;
  char *image_path;
} Preparation;

/* Those that need the registry or a new image. Only the first is under way, since each takes much
 * memory, and the next often wants the same. */
static GQueue turns;

static void take_turn (Preparation *preparation);

static void
finish (Preparation *preparation, int fd, const sunaba_error *error)
{
  g_autoptr (GString) result = sb_json_new ('{');
  gboolean had_turn = g_queue_peek_head (&turns) == preparation;
  sunaba_message message;

  g_queue_remove (&turns, preparation);
  sb_json_add (result, "lock",
               sb_json_of (preparation->imports != NULL ? preparation->lock : NULL));
  message = sb_message (sb_json_finish (result), fd);
  if (error != NULL)
    sb_host->fail (preparation->call, error);
  else
    sb_host->complete (preparation->call, &message);

  g_free (preparation->imports);
  g_free (preparation->lock_path);
  g_free (preparation->lock);
  g_free (preparation->token);
  g_free (preparation->draft_path);
  g_free (preparation->image_path);
  g_free (preparation);
  if (had_turn && !g_queue_is_empty (&turns))
    take_turn (g_queue_peek_head (&turns));
}

static void
fail (Preparation *preparation, const GError *error)
{
  g_autoptr (SbFailure) failure = sb_failure_new (error);

  finish (preparation, -1, failure);
}

/* The message ends with a line of the plugin's script, which would pass for one of the tool's. */
static void
fail_as_script (Preparation *preparation, const sunaba_error *error)
{
  g_autofree char *message = g_strndup (error->message, strcspn (error->message, "\n"));
  g_autoptr (GError) own = sb_error_new_from_code (error->code, message);

  sb_explain_as (&own, sb_reason_of (error));
  sb_explain (&own, g_error_matches (own, SB_ERROR, SB_ERROR_INVALID_TOOL)
                        ? SB_REASON ("packages-unusable")
                        : SB_REASON ("packages-unreachable"));
  fail (preparation, own);
}

static void
read_recent_lock (Preparation *preparation)
{
  g_autofree char *text = NULL;
  gsize length;
  struct stat st;
  SbJson lock;

  if (preparation->lock == NULL && !preparation->is_anew &&
      stat (preparation->lock_path, &st) == 0 &&
      ABS (g_get_real_time () / G_USEC_PER_SEC - st.st_mtime) < LOCK_LIFE_S &&
      g_file_get_contents (preparation->lock_path, &text, &length, NULL) &&
      sb_json_parse (text, length, SB_MAX_JSON_DEPTH, &lock, NULL))
    preparation->lock = sb_json_dup (lock);
}

/* Returns whether it could. */
static gboolean
finish_from_cache (Preparation *preparation)
{
  g_autofd int fd = -1;

  read_recent_lock (preparation);
  if (preparation->lock == NULL)
    return FALSE;

  g_free (preparation->image_path);
  preparation->image_path = sb_cache_find_image (sb_json_of (preparation->lock));

  /* An image may have outlived its tarballs, which an installed tool needs after an upgrade. */
  if (preparation->is_anew && preparation->draft_path == NULL &&
      !sb_cache_has_tarballs (sb_json_of (preparation->lock)))
    return FALSE;

  if ((fd = sb_cache_open (preparation->image_path)) >= 0)
    finish (preparation, fd, NULL);
  return fd >= 0;
}

static void
on_progress (const char *name, const sunaba_message *event, void *preparation)
{
  sb_host->emit (((Preparation *) preparation)->call, name, event);
}

static void
on_locks (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  Preparation *preparation = user_data;

  if (error == NULL)
    sb_cache_trim (sb_json_get (sb_message_json (result), "locks"));
  if (!finish_from_cache (preparation))
    finish (preparation, -1,
            &(sunaba_error){ "internal_error", "The packages' image has gone. Try again." });
}

static void
keep_image (GTask *task, gpointer source, gpointer user_data, GCancellable *cancellable)
{
  const Preparation *preparation = user_data;
  GError *error = NULL;

  if (sb_cache_keep_draft (preparation->draft_path, preparation->image_path, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_kept (GObject *source, GAsyncResult *result, gpointer user_data)
{
  static const sunaba_listener listener = { .done = on_locks };
  Preparation *preparation = user_data;
  g_autoptr (GError) error = NULL;

  if (g_task_propagate_boolean (G_TASK (result), &error))
    sb_host_call (preparation->call, "tools.locks", sb_json_of ("{}"), &listener, preparation);
  else
    fail (preparation, error);
}

static void
on_built (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  Preparation *preparation = user_data;
  g_autoptr (GTask) task = NULL;

  g_clear_pointer (&preparation->token, g_free);
  if (error != NULL)
    {
      g_unlink (preparation->draft_path);
      fail_as_script (preparation, error);
      return;
    }

  task = g_task_new (NULL, NULL, on_kept, preparation);
  g_task_set_task_data (task, preparation, NULL);
  g_task_run_in_thread (task, keep_image);
}

static SbJson
get_value (const sunaba_message *result, const char *key)
{
  return sb_json_get (sb_json_get (sb_message_json (result), "structuredContent"), key);
}

static void
on_resolved (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  Preparation *preparation = user_data;

  if (error != NULL)
    fail_as_script (preparation, error);
  else
    {
      preparation->lock = sb_json_dup (get_value (result, "lock"));

      /* Without it, the next script only asks the registry again. */
      if (!sb_json_is_true (get_value (result, "isPassing")))
        g_file_set_contents_full (preparation->lock_path, preparation->lock, -1,
                                  G_FILE_SET_CONTENTS_NONE, 0600, NULL);
      take_turn (preparation);
    }
}

/* GLib's random numbers can be foreseen from task ids. */
static char *
make_token (void)
{
  guchar bytes[TOKEN_BYTES];

  if (getrandom (bytes, sizeof bytes, 0) != sizeof bytes)
    g_error ("There are no random bytes");
  return g_base64_encode (bytes, sizeof bytes);
}

static void
take_turn (Preparation *preparation)
{
  static const sunaba_listener resolving = { on_progress, on_resolved };
  static const sunaba_listener building = { on_progress, on_built };
  g_autoptr (GError) error = NULL;

  if (finish_from_cache (preparation))
    return;

  if (preparation->lock == NULL)
    sb_script_run (preparation->call, "imports", sb_json_of (preparation->imports), "", &resolving,
                   preparation, &error);
  else
    {
      preparation->token = make_token ();
      preparation->draft_path = sb_cache_find_draft ();
      g_unlink (preparation->draft_path);
      sb_script_run (preparation->call, "lock", sb_json_of (preparation->lock), preparation->token,
                     &building, preparation, &error);
    }

  if (error != NULL)
    fail (preparation, error);
}

/* The one whose turn it is ends with the call that it has made. */
static void
on_cancelled (void *preparation)
{
  if (g_queue_index (&turns, preparation) > 0)
    finish (preparation, -1, &(sunaba_error){ "cancelled", "The call was cancelled." });
}

static void
go_on (Preparation *preparation)
{
  if (finish_from_cache (preparation))
    return;

  g_queue_push_tail (&turns, preparation);
  if (turns.length == 1)
    take_turn (preparation);
}

static void
on_scanned (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  Preparation *preparation = user_data;
  g_autofree char *imports = sb_json_to_string (get_value (result, "key"));
  g_autofree char *key = NULL;

  if (error != NULL || imports == NULL || *imports == '\0')
    {
      finish (preparation, -1, error);
      return;
    }

  key = g_strjoin ("\n", sb_host_config ("packages.enabled"), sb_host_config ("packages.registry"),
                   sb_host_config ("packages.min-age-days"), imports, NULL);
  preparation->imports = sb_json_dup (get_value (result, "imports"));
  preparation->lock_path = sb_cache_find_lock (key);
  go_on (preparation);
}

void
sb_prepare (sunaba_call *call, SbJson params)
{
  static const sunaba_listener listener = { .done = on_scanned };
  Preparation *preparation = g_new (Preparation, 1);

  *preparation = (Preparation){ call, sb_json_is_true (sb_json_get (params, "anew")),
                                .lock = sb_json_dup (sb_json_get (params, "lock")) };
  sb_host->on_cancel (call, on_cancelled, preparation);
  if (preparation->lock != NULL)
    go_on (preparation);
  else
    sb_script_run (call, "source", sb_json_get (params, "source"), NULL, &listener, preparation,
                   NULL);
}

gboolean
sb_is_builders_token (const char *token)
{
  const Preparation *first = g_queue_peek_head (&turns);

  return first != NULL && first->token != NULL && g_str_equal (token, first->token);
}
