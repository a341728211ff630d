/* SPDX-License-Identifier: MIT */

#include "host/call.h"

#include <string.h>

#include "base/bounds.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "host/options.h"

/* A quick call reports no progress at all. */
#define PROGRESS_INTERVAL_US (200 * G_TIME_SPAN_MILLISECOND)

static GHashTable *outgoing; /* id → sunaba_call */

static void
end_call (sunaba_call *call, SbFrameType type, const char *name, const GString *body, int fd)
{
  sb_drop_prefetched (call);
  while (call->outputs->len > 0)
    sb_close_output (call->outputs->pdata[0], 0);
  sb_link_send (&(SbFrame){ type, call->id, name, sb_json_of_string (body), fd });

  g_mutex_clear (&call->lock);
  g_ptr_array_unref (call->outputs);
  g_hash_table_unref (call->prefetched);
  g_string_free (call->data, TRUE);
  g_string_chunk_free (call->strings);
  g_free ((gpointer) call->options.data);
  g_free (call->caller);
  g_free (call->options_text);
  g_free (call);
}

static void
host_fail (sunaba_call *call, const sunaba_error *error)
{
  g_autoptr (GString) message = g_string_new (NULL);

  sb_json_add_string (message, NULL, error->message);
  end_call (call, SB_FRAME_ERROR, error->code, message, -1);
}

void
sb_call_invoke (const sunaba_plugin *plugin, const SbFrame *frame)
{
  sunaba_call *call = g_new0 (sunaba_call, 1);
  g_autofree char *method = sb_json_get_string (frame->body, "method");
  g_autoptr (GError) error = NULL;

  call->id = frame->id;
  call->options_text = sb_options_read (sb_json_get (frame->body, "schema"),
                                        sb_json_get (frame->body, "options"), &error);
  call->options = sb_message (sb_json_of (call->options_text), -1);
  call->options.data = g_memdup2 (frame->data, frame->data_length);
  call->options.data_length = frame->data_length;
  call->caller = sb_json_dup (sb_json_get (frame->body, "caller"));
  call->strings = g_string_chunk_new (SB_KIB);
  call->data = sb_json_new ('{');
  call->outputs = g_ptr_array_new ();
  call->prefetched = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  call->next_progress_us = g_get_monotonic_time () + PROGRESS_INTERVAL_US;
  g_mutex_init (&call->lock);

  if (error != NULL)
    host_fail (call, &(sunaba_error){ sb_error_code (error), error->message });
  else
    plugin->invoke (call, method, &call->options);
}

static void
host_complete (sunaba_call *call, const sunaba_message *result)
{
  SbJson data = SB_JSON_NONE;

  if (result != NULL && result->length + call->data->len > SB_MAX_PAYLOAD_BYTES)
    host_fail (call, &(sunaba_error){ "too_large", "The result is over 64 MB. Ask for a part." });
  else if (result != NULL &&
           (!sb_json_parse (result->json, result->length, SB_MAX_JSON_DEPTH, &data, NULL) ||
            sb_json_type (data) != SB_JSON_OBJECT))
    host_fail (call, &(sunaba_error){ "tool_error", "The plugin's result is no JSON object." });
  else
    {
      sb_json_add_members (call->data, data);
      sb_json_close (call->data, '}');
      end_call (call, SB_FRAME_RESULT, NULL, call->data, result != NULL ? result->fd : -1);
    }
}

static void
host_emit (sunaba_call *call, const char *name, const sunaba_message *event)
{
  g_autoptr (GString) body = sb_json_new ('{');

  sb_json_add_string (body, "name", name);
  sb_json_add (body, "value", sb_message_json (event));
  sb_json_close (body, '}');
  sb_link_send (&(SbFrame){ SB_FRAME_EVENT, call->id, "emit", sb_json_of_string (body),
                            event != NULL ? event->fd : -1 });
}

static void
host_on_cancel (sunaba_call *call, void (*cancelled) (void *data), void *data)
{
}

static sunaba_call *
host_call (sunaba_context *context, sunaba_call *parent, const char *method,
           const sunaba_message *params, const sunaba_listener *listener, void *data)
{
  sunaba_call *call = g_new (sunaba_call, 1);

  *call = (sunaba_call){ .id = sb_link_new_id (), .listener = listener, .listener_data = data };
  if (outgoing == NULL)
    outgoing = g_hash_table_new_full (NULL, NULL, NULL, g_free);

  g_hash_table_insert (outgoing, GUINT_TO_POINTER (call->id), call);
  sb_link_send (&(SbFrame){ SB_FRAME_CALL, call->id, method, sb_message_json (params), -1,
                            params->data, params->data_length });
  return call;
}

void
sb_call_on_answer (const SbFrame *frame)
{
  sunaba_call *call = g_hash_table_lookup (outgoing, GUINT_TO_POINTER (frame->id));
  sunaba_message message = sb_message (frame->body, frame->fd);
  g_autofree char *text = frame->type == SB_FRAME_ERROR ? sb_json_to_string (frame->body) : NULL;

  if (frame->type == SB_FRAME_EVENT)
    {
      if (call->listener->event != NULL)
        call->listener->event (frame->name, &message, call->listener_data);
      return;
    }

  call->listener->done (text == NULL ? &message : NULL,
                        text != NULL ? &(sunaba_error){ frame->name, text } : NULL,
                        call->listener_data);
  g_hash_table_remove (outgoing, GUINT_TO_POINTER (frame->id));
}

static void
host_cancel (sunaba_call *call)
{
  sb_link_send (&(SbFrame){ .type = SB_FRAME_CANCEL, .id = call->id, .fd = -1 });
}

static void
host_log (sunaba_context *context, const char *text)
{
  g_autoptr (GString) line = g_string_new (NULL);

  sb_json_add_string (line, NULL, text);
  sb_link_send (&(SbFrame){ SB_FRAME_EVENT, 0, "log", sb_json_of_string (line), -1 });
}

static const char *
host_caller (sunaba_call *call)
{
  return call->caller;
}

/* The daemon keeps a capability's receipt, and its manifest has no configuration. */

static void
host_record (sunaba_call *call, const char *list, const char *subject)
{
}

static const char *
host_config (sunaba_context *context, const char *key)
{
  return NULL;
}

static SbJson
get_item (SbJson array, const char *index)
{
  SbJsonIter iter = sb_json_iter (array);
  SbJson item = SB_JSON_NONE;
  guint64 wanted;

  if (g_ascii_string_to_unsigned (index, 10, 0, G_MAXUINT32, &wanted, NULL))
    for (guint64 i = 0; sb_json_next (&iter, NULL, &item); i++)
      if (i == wanted)
        return item;

  return SB_JSON_NONE;
}

static SbJson
find_option (sunaba_call *call, const char *option)
{
  g_auto (GStrv) steps = g_strsplit (option, "/", -1);
  SbJson value = sb_message_json (&call->options);

  for (char **step = steps; *step != NULL; step++)
    value = sb_json_type (value) == SB_JSON_ARRAY ? get_item (value, *step)
                                                  : sb_json_get (value, *step);

  return value;
}

static const char *
host_get_string (sunaba_call *call, const char *option)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&call->lock);
  g_autofree char *text = sb_json_to_string (find_option (call, option));

  return text != NULL ? g_string_chunk_insert_const (call->strings, text) : NULL;
}

static double
host_get_number (sunaba_call *call, const char *option, double fallback)
{
  SbJson value = find_option (call, option);

  if (sb_json_type (value) == SB_JSON_BOOLEAN)
    return sb_json_is_true (value);
  if (sb_json_type (value) == SB_JSON_ARRAY)
    return (double) sb_json_count (value);

  return sb_json_to_double (value, fallback);
}

static void
host_set_string (sunaba_call *call, const char *key, const char *value)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&call->lock);

  sb_json_add_string (call->data, key, value);
}

static void
host_set_number (sunaba_call *call, const char *key, double value)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&call->lock);

  sb_json_add_double (call->data, key, value);
}

static void
host_progress (sunaba_call *call, double done, double total)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&call->lock);
  gint64 now_us = g_get_monotonic_time ();
  GString *event;

  if (now_us < call->next_progress_us)
    return;

  call->next_progress_us = now_us + PROGRESS_INTERVAL_US;
  event = sb_json_new ('{');
  sb_json_add_double (event, "progress", done);
  if (total > 0)
    sb_json_add_double (event, "total", total);
  sb_link_send_event (call->id, "progress", event, NULL, 0);
}

const sunaba_host sb_host_table = {
  .size = sizeof (sunaba_host),
  .minor = SUNABA_ABI_MINOR,
  .complete = host_complete,
  .fail = host_fail,
  .emit = host_emit,
  .on_cancel = host_on_cancel,
  .call = host_call,
  .cancel = host_cancel,
  .log = host_log,
  .caller = host_caller,
  .record = host_record,
  .config = host_config,
  .get_string = host_get_string,
  .get_number = host_get_number,
  .set_string = host_set_string,
  .set_number = host_set_number,
  .open_input = sb_open_input,
  .walk_input = sb_walk_input,
  .create_output = sb_create_output,
  .write_output = sb_write_output,
  .close_output = sb_close_output,
  .progress = host_progress,
  .open_replaced = sb_open_replaced,
  .prefetch_input = sb_prefetch_input,
};
