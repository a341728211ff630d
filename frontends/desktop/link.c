/* SPDX-License-Identifier: MIT */

#include "desktop/link.h"

#include "base/channel.h"
#include "base/cleanup.h"
#include "base/reason.h"
#include "common/client.h"

#include "desktop/widgets.h"

#define FIRST_RETRY_S 1
#define MAX_RETRY_S 60

struct _SbLink
{
  GObject parent_instance;
  SbChannel *channel;
  GTree *calls; /* id → Call, in the order that they were made */
  guint last_id;
  gboolean is_connecting;
  guint retry_timer;
  guint retry_s;
  GError *problem;
};

G_DEFINE_FINAL_TYPE (SbLink, sb_link, G_TYPE_OBJECT)

typedef struct
{
  GWeakRef owner;
  SbHandlers handlers;
  const char *method;

  /* Until it is sent. */
  char *params;
  int fd;
} Call;

static void
call_free (gpointer data)
{
  g_autofree Call *call = data;

  g_weak_ref_clear (&call->owner);
  g_free (call->params);
  sb_clear_fd (&call->fd);
}

static void
end_call (SbLink *self, gpointer id, SbJson result, const GError *error)
{
  Call *call = g_tree_lookup (self->calls, id);
  g_autoptr (GObject) owner = g_weak_ref_get (&call->owner);
  SbHandlers handlers = call->handlers;

  g_tree_remove (self->calls, id);
  if (owner == NULL)
    return;

  /* The window already says that the daemon has gone. */
  if (error == NULL && handlers.on_result != NULL)
    handlers.on_result (owner, result);
  else if (error != NULL && handlers.on_error != NULL)
    handlers.on_error (owner, error);
  else if (error != NULL && !g_error_matches (error, SB_ERROR, SB_ERROR_INTERRUPTED))
    sb_show_error (owner, error);
}

static void
on_frame (const SbFrame *frame, gpointer user_data)
{
  SbLink *self = user_data;
  Call *call = g_tree_lookup (self->calls, GUINT_TO_POINTER (frame->id));
  g_autoptr (GObject) owner = call != NULL ? g_weak_ref_get (&call->owner) : NULL;
  g_autoptr (GError) error = frame->type == SB_FRAME_ERROR ? sb_error_from_frame (frame) : NULL;

  if (call != NULL && frame->type != SB_FRAME_EVENT)
    end_call (self, GUINT_TO_POINTER (frame->id), frame->body, error);
  else if (owner != NULL && call->handlers.on_event != NULL)
    call->handlers.on_event (owner, frame->name, frame->body);
}

static void
on_retry (gpointer user_data)
{
  SB_LINK (user_data)->retry_timer = 0;
  sb_link_reconnect ();
}

static void
lose (SbLink *self, const GError *problem)
{
  g_autoptr (GError) error = g_error_new_literal (SB_ERROR, SB_ERROR_INTERRUPTED, problem->message);
  guint last_id = self->last_id;

  sb_explain_as (&error, sb_reason_of (problem));

  g_clear_pointer (&self->channel, sb_channel_free);
  g_clear_error (&self->problem);
  self->problem = g_error_copy (problem);
  self->retry_s = CLAMP (2 * self->retry_s, FIRST_RETRY_S, MAX_RETRY_S);
  self->retry_timer = g_timeout_add_once (self->retry_s * 1000, on_retry, self);

  for (GTreeNode *node; (node = g_tree_node_first (self->calls)) != NULL &&
                        GPOINTER_TO_UINT (g_tree_node_key (node)) <= last_id;)
    end_call (self, g_tree_node_key (node), SB_JSON_NONE, error);
  g_signal_emit_by_name (self, "status");
}

static void
on_closed (const GError *error, gpointer self)
{
  g_autoptr (GError) problem = sb_error_new_for (
      SB_REASON ("service-stopped"), SB_ERROR_INTERRUPTED, "The daemon closed the connection.");

  lose (self, problem);
}

static gboolean
send_call (gpointer id, gpointer data, gpointer self)
{
  Call *call = data;
  g_autofree char *params = g_steal_pointer (&call->params);
  g_autofd int fd = g_steal_fd (&call->fd);

  sb_channel_send (SB_LINK (self)->channel, &(SbFrame){ SB_FRAME_CALL, GPOINTER_TO_UINT (id),
                                                        call->method, sb_json_of (params), fd });
  return FALSE;
}

static void
announce (SbLink *self, const char *topic)
{
  g_signal_emit (self, g_signal_lookup ("changed", sb_link_get_type ()),
                 g_quark_from_string (topic));
}

static void
on_change (gpointer self, const char *name, SbJson event)
{
  g_autofree char *topic = sb_json_get_string (event, "topic");
  g_autofree char *json = sb_json_dup (event);

  if (topic != NULL)
    announce (self, topic);
  else
    g_signal_emit_by_name (self, "task", json);
}

static void
on_connected (GObject *source, GAsyncResult *result, gpointer user_data)
{
  static const SbChannelHandlers handlers = { on_frame, on_closed };
  static const char *const topics[] = { "accounts", "approvals", "config", "files",  "history",
                                        "plugins",  "schedules", "tools",  "waiting" };
  SbLink *self = SB_LINK (source);
  g_autoptr (GError) error = NULL;
  int fd = (int) g_task_propagate_int (G_TASK (result), &error);

  self->is_connecting = FALSE;
  if (fd < 0)
    {
      sb_explain (&error, SB_REASON ("service-not-started"));
      lose (self, error);
      return;
    }

  self->channel = sb_channel_new (fd, &handlers, self);
  self->retry_s = 0;
  sb_channel_trust_peer (self->channel);
  g_clear_error (&self->problem);
  g_tree_foreach (self->calls, send_call, self);

  sb_call_full (self, "changes.watch", g_strdup ("{\"showsWaiting\":true}"),
                (SbHandlers){ .on_event = on_change });
  g_signal_emit_by_name (self, "status");
  for (gsize i = 0; i < G_N_ELEMENTS (topics); i++)
    announce (self, topics[i]);
}

static gboolean
open_socket (SbClient *client, gpointer fd, GError **error)
{
  return (*(int *) fd = sb_connect_socket (error)) >= 0;
}

/* The client starts the daemon, or replaces an outdated one, and blocks while it does. */
static void
connect_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  GError *error = NULL;
  int fd = -1;

  if (sb_client_use_in_thread (open_socket, &fd, &error))
    g_task_return_int (task, fd);
  else
    g_task_return_error (task, error);
}

void
sb_link_reconnect (void)
{
  SbLink *self = sb_link_get ();
  g_autoptr (GTask) task = NULL;

  if (self->channel != NULL || self->is_connecting)
    return;

  sb_clear_source (&self->retry_timer);
  self->is_connecting = TRUE;
  task = g_task_new (self, NULL, on_connected, NULL);
  g_task_run_in_thread (task, connect_in_thread);
}

static int
compare_ids (gconstpointer a, gconstpointer b, gpointer user_data)
{
  return (a > b) - (a < b);
}

static void
sb_link_init (SbLink *self)
{
  self->calls = g_tree_new_full (compare_ids, NULL, NULL, call_free);
}

static void
sb_link_class_init (SbLinkClass *klass)
{
  GType type = G_TYPE_FROM_CLASS (klass);

  g_signal_new ("changed", type, G_SIGNAL_RUN_LAST | G_SIGNAL_DETAILED, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
  g_signal_new ("task", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_STRING);
  g_signal_new ("status", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

SbLink *
sb_link_get (void)
{
  static SbLink *self;

  if (self == NULL)
    {
      self = g_object_new (sb_link_get_type (), NULL);
      sb_link_reconnect ();
    }

  return self;
}

const GError *
sb_link_get_problem (void)
{
  return sb_link_get ()->problem;
}

guint
sb_call_with_fd (gpointer owner, const char *method, char *params, int fd, SbHandlers handlers)
{
  SbLink *self = sb_link_get ();
  Call *call = g_new (Call, 1);

  *call = (Call){
    .handlers = handlers, g_intern_string (method), params != NULL ? params : g_strdup ("{}"), fd
  };
  g_weak_ref_init (&call->owner, owner);
  g_tree_insert (self->calls, GUINT_TO_POINTER (++self->last_id), call);
  if (self->channel != NULL)
    send_call (GUINT_TO_POINTER (self->last_id), call, self);
  return self->last_id;
}

guint
sb_call_full (gpointer owner, const char *method, char *params, SbHandlers handlers)
{
  return sb_call_with_fd (owner, method, params, -1, handlers);
}

void
sb_call (gpointer owner, const char *method, char *params, SbResultFunc on_result)
{
  sb_call_full (owner, method, params, (SbHandlers){ on_result });
}

void
sb_call_withdraw (guint id)
{
  SbLink *self = sb_link_get ();

  if (g_tree_remove (self->calls, GUINT_TO_POINTER (id)) && self->channel != NULL)
    sb_channel_send (self->channel, &(SbFrame){ .type = SB_FRAME_CANCEL, .id = id, .fd = -1 });
}
