/* SPDX-License-Identifier: MIT */

#include "daemon/bus/bus.h"

#include <fcntl.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "base/schema.h"

typedef struct
{
  char *name;
  SbJson description;
  SbJson params;
  SbJson tool;
  SbJson role;
  char *changes;
  SbJson permission;
  char *plugin; /* for a capability, which the caller must have been granted */
  SbJson granted_by;
  SbJson in_rehearsal; /* {refusal, unless?}: the parameters must match the schema "unless" */
  gboolean callers[SB_N_CALLER_KINDS];
  gboolean is_for_plugins; /* a script may not call it itself */
  gboolean acts_for_assistant;
  SbMethodFunc func;
  gpointer user_data;
} Method;

struct SbBus
{
  GPtrArray *methods; /* in the order of adding, but for "listedFirst" */
  GHashTable *methods_by_name;
  guint n_calls;
  SbCaller *self;
  GSList *subscribers; /* calls */
  SbObserveFunc observe;
  gpointer observer;
};

struct sunaba_call
{
  SbBus *bus;
  const Method *method;
  GError *refusal; /* set instead of method */
  GBytes *params;
  GBytes *data;
  int fd;
  int result_fd;

  SbCaller *caller;
  SbCaller *nested_caller; /* of the calls under this one */
  const sunaba_listener *listener;
  gpointer listener_data;

  SbCall *parent;
  GList link; /* in the parent's children */
  GQueue children;

  guint next_turn; /* the source that starts the call, or delivers its cancellation */
  gboolean started;
  gboolean cancelled;
  gboolean abandoned;
  void (*on_cancel) (void *user_data);
  void *on_cancel_data;
};

static void
method_free (gpointer data)
{
  Method *method = data;

  g_free (method->name);
  g_free (method->changes);
  g_free (method->plugin);
  g_free (method);
}

SbBus *
sb_bus_new (void)
{
  SbBus *bus = g_new0 (SbBus, 1);

  bus->self = sb_caller_new (SB_CALLER_SERVICE);

  bus->methods = g_ptr_array_new_with_free_func (method_free);
  bus->methods_by_name = g_hash_table_new (g_str_hash, g_str_equal);
  return bus;
}

void
sb_bus_free (SbBus *bus)
{
  g_hash_table_unref (bus->methods_by_name);
  g_ptr_array_unref (bus->methods);
  sb_caller_unref (bus->self);
  g_slist_free (bus->subscribers);
  g_free (bus);
}

gboolean
sb_bus_add_method (SbBus *bus, SbJson description, SbMethodFunc func, gpointer user_data,
                   GError **error)
{
  g_autofree char *name = sb_json_get_string (description, "name");
  SbJson callers, acts_for;
  Method *method;

  if (g_hash_table_contains (bus->methods_by_name, name))
    return sb_fail (error, SB_ERROR_INTERNAL, "The method %s exists already", name);

  method = g_new (Method, 1);
  *method = (Method){ .name = g_steal_pointer (&name),
                      .description = description,
                      .func = func,
                      .user_data = user_data };
  sb_json_unpack (description, "params", &method->params, "tool", &method->tool, "callers",
                  &callers, "actsFor", &acts_for, "role", &method->role, "permission",
                  &method->permission, "grantedBy", &method->granted_by, "inRehearsal",
                  &method->in_rehearsal, NULL);
  method->changes = sb_json_get_string (description, "changes");
  method->plugin = sb_json_get_string (description, "plugin");
  for (int kind = 0; kind < SB_N_CALLER_KINDS; kind++)
    method->callers[kind] = sb_json_contains (callers, sb_caller_kind_name (kind));
  method->is_for_plugins = sb_json_is_true (sb_json_get (description, "pluginsOnly"));
  method->acts_for_assistant = sb_json_equals (acts_for, "assistant");

  g_ptr_array_insert (bus->methods,
                      sb_json_is_true (sb_json_get (description, "listedFirst")) ? 0 : -1, method);
  g_hash_table_insert (bus->methods_by_name, method->name, method);
  return TRUE;
}

void
sb_bus_implement (SbBus *bus, const char *name, SbMethodFunc func, gpointer user_data)
{
  Method *method = g_hash_table_lookup (bus->methods_by_name, name);

  method->func = func;
  method->user_data = user_data;
}

/* They stay in the array, for the calls that are open. */
void
sb_bus_remove_methods (SbBus *bus, gpointer user_data)
{
  for (guint i = 0; i < bus->methods->len; i++)
    {
      Method *method = bus->methods->pdata[i];

      if (method->user_data == user_data)
        {
          g_hash_table_remove (bus->methods_by_name, method->name);
          memset (method->callers, 0, sizeof method->callers);
        }
    }
}

gboolean
sb_bus_has_tool (SbBus *bus, const char *name)
{
  for (guint i = 0; i < bus->methods->len; i++)
    {
      const Method *method = bus->methods->pdata[i];

      if (sb_json_equals (method->tool, name))
        return TRUE;
    }

  return FALSE;
}

const char *
sb_bus_find_role (SbBus *bus, const char *role)
{
  for (guint i = 0; i < bus->methods->len; i++)
    {
      const Method *method = bus->methods->pdata[i];

      if (sb_json_equals (method->role, role))
        return method->name;
    }

  return role;
}

gboolean
sb_bus_has_role (SbBus *bus, const char *role)
{
  return g_hash_table_contains (bus->methods_by_name, sb_bus_find_role (bus, role));
}

void
sb_bus_describe (SbBus *bus, const SbCaller *caller, GString *out)
{
  for (guint i = 0; i < bus->methods->len; i++)
    {
      const Method *method = bus->methods->pdata[i];

      if (method->callers[caller->kind])
        sb_json_add (out, NULL, method->description);
    }
}

guint
sb_bus_count_calls (SbBus *bus)
{
  return bus->n_calls;
}

static void
unsubscribe (void *user_data)
{
  SbCall *call = user_data;

  call->bus->subscribers = g_slist_remove (call->bus->subscribers, call);
  sb_call_return (call, sb_json_of ("{}"));
}

void
sb_bus_subscribe (SbBus *bus, SbCall *call)
{
  bus->subscribers = g_slist_prepend (bus->subscribers, call);
  sb_call_on_cancel (call, unsubscribe, call);
}

gboolean
sb_bus_has_subscribers (SbBus *bus)
{
  return bus->subscribers != NULL;
}

gboolean
sb_bus_has_subscriber_that (SbBus *bus, const char *flag)
{
  for (GSList *link = bus->subscribers; link != NULL; link = link->next)
    if (sb_json_is_true (sb_json_get (sb_call_get_params (link->data), flag)))
      return TRUE;

  return FALSE;
}

void
sb_bus_observe (SbBus *bus, SbObserveFunc func, gpointer user_data)
{
  bus->observe = func;
  bus->observer = user_data;
}

void
sb_bus_announce (SbBus *bus, const char *name, SbJson event)
{
  sunaba_message message = sb_message (event, -1);

  for (GSList *link = bus->subscribers; link != NULL; link = link->next)
    sb_call_emit (link->data, name, &message);
  if (bus->observe != NULL)
    bus->observe (name, event, bus->observer);
}

void
sb_bus_announce_change (SbBus *bus, const char *topic)
{
  g_autofree char *event = sb_json_object ("topic", topic, NULL);

  sb_bus_announce (bus, "changed", sb_json_of (event));
}

/* The advice is what the metadata lacks: the flag that brings the plugin, or else its name, and
 * the method's own permission if that is missing too. */
static void
refuse_plugin (const Method *method, const SbGrant *grant, GError **error)
{
  g_autofree char *named = g_strdup_printf ("capabilities: [\"default\", \"%s\"]", method->plugin);
  g_autofree char *flag = method->granted_by.text != NULL && grant->has_default_plugins
                              ? sb_permission_describe (method->granted_by)
                              : NULL;
  g_autofree char *lacking =
      sb_grant_has (grant, method->permission) ? NULL : sb_permission_describe (method->permission);
  g_autofree char *advice = NULL;

  if (lacking == NULL)
    advice = flag != NULL ? g_strconcat (flag, ", or ", named, NULL) : g_strdup (named);
  else if (g_strcmp0 (flag, lacking) == 0)
    advice = g_strdup (flag);
  else
    advice = g_strconcat (lacking, ", ", named, NULL);

  sb_fail (error, SB_ERROR_PERMISSION_DENIED, "This tool may not use %s. Add to its metadata: %s",
           method->plugin, advice);
}

static void
refuse_permission (const Method *method, GError **error)
{
  g_autofree char *lacking = sb_permission_describe (method->permission);

  sb_fail (error, SB_ERROR_PERMISSION_DENIED,
           "This tool lacks a permission. Add to its metadata: %s", lacking);
}

/* The one place that decides who may call what. */
static const Method *
admit (SbBus *bus, const SbCaller *caller, gboolean is_plugin, const char *name, GError **error)
{
  const Method *method = g_hash_table_lookup (bus->methods_by_name, name);

  if (caller->kind == SB_CALLER_SESSION && caller->grant == NULL)
    sb_fail (error, SB_ERROR_PERMISSION_DENIED,
             "Top-level code has no permissions. Move this call into main().");
  else if (method == NULL)
    sb_fail_for (error, SB_REASON ("part-missing"), SB_ERROR_NOT_FOUND,
                 "No installed plugin offers %s. " SB_MISSING_PLUGIN_ADVICE, name);
  else if (!method->callers[caller->kind] || (method->is_for_plugins && !is_plugin))
    sb_fail (error, SB_ERROR_PERMISSION_DENIED, "The %s may not call %s.",
             sb_caller_kind_name (caller->kind), name);
  else if (method->plugin != NULL &&
           !sb_grant_has_plugin (caller->grant, method->plugin, method->granted_by))
    refuse_plugin (method, caller->grant, error);
  else if (caller->grant != NULL && !sb_grant_has (caller->grant, method->permission))
    refuse_permission (method, error);
  else
    return method;

  return NULL;
}

gboolean
sb_bus_check_capability (SbBus *bus, const SbCaller *caller, const char *name, GError **error)
{
  const Method *method = admit (bus, caller, FALSE, name, error);

  if (method != NULL && method->plugin == NULL)
    return sb_fail (error, SB_ERROR_PERMISSION_DENIED, "%s is not a capability's method.", name);

  return method != NULL;
}

static gboolean
take_turn (gpointer user_data)
{
  SbCall *call = user_data;

  call->next_turn = 0;
  if (call->started)
    {
      if (call->on_cancel != NULL)
        call->on_cancel (call->on_cancel_data);
    }
  else if (call->method == NULL)
    sb_call_return_error (call, call->refusal);
  else if (call->cancelled ||
           (call->caller->grant != NULL && g_cancellable_is_cancelled (call->caller->gone)))
    sb_call_finish (call, NULL, &(sunaba_error){ "cancelled", "The call was cancelled." });
  else
    {
      call->started = TRUE;
      call->method->func (call, sb_json_of_bytes (call->params), call->method->user_data);
    }

  return G_SOURCE_REMOVE;
}

static void
schedule_turn (SbCall *call)
{
  if (call->next_turn == 0)
    call->next_turn = g_idle_add_full (G_PRIORITY_DEFAULT, take_turn, call, NULL);
}

static gboolean
check_params (const Method *method, const SbCaller *caller, SbOrigin origin, SbJson params,
              GError **error)
{
  g_autofree char *refusal = NULL;
  SbJson unless;

  if (!sb_schema_check (method->params, params, "", SB_ERROR_INVALID_ARGUMENTS, error))
    return FALSE;
  if (!caller->is_rehearsal || origin == SB_FROM_UNREHEARSED_PLUGIN ||
      method->in_rehearsal.text == NULL)
    return TRUE;

  unless = sb_json_get (method->in_rehearsal, "unless");
  refusal = sb_json_get_string (method->in_rehearsal, "refusal");
  return (unless.text != NULL &&
          sb_schema_check (unless, params, "", SB_ERROR_INVALID_ARGUMENTS, NULL)) ||
         sb_fail_for (error, SB_REASON ("not-rehearsable"), SB_ERROR_PERMISSION_DENIED,
                      "%s " SB_NO_REHEARSAL_ADVICE, refusal);
}

SbCall *
sb_bus_call_from (SbBus *bus, SbCaller *caller, SbOrigin origin, const char *method,
                  const sunaba_message *params, const sunaba_listener *listener, gpointer user_data)
{
  SbCall *call = g_new0 (SbCall, 1);

  call->bus = bus;
  call->method = admit (bus, caller, origin != SB_FROM_CALLER, method, &call->refusal);
  if (call->method != NULL &&
      !check_params (call->method, caller, origin, sb_message_json (params), &call->refusal))
    call->method = NULL;
  call->params = g_bytes_new (params->json, call->method != NULL ? params->length : 0);
  call->data = g_bytes_new (params->data, call->method != NULL ? params->data_length : 0);
  call->fd = params->fd >= 0 ? fcntl (params->fd, F_DUPFD_CLOEXEC, 3) : -1;
  call->result_fd = -1;
  call->caller = sb_caller_ref (caller);
  call->nested_caller = call->method != NULL && call->method->acts_for_assistant
                            ? sb_caller_new (SB_CALLER_ASSISTANT)
                            : sb_caller_ref (caller);
  call->listener = listener;
  call->listener_data = user_data;
  call->link.data = call;

  bus->n_calls++;
  schedule_turn (call);
  return call;
}

SbCall *
sb_bus_call (SbBus *bus, SbCaller *caller, const char *method, const sunaba_message *params,
             const sunaba_listener *listener, gpointer user_data)
{
  return sb_bus_call_from (bus, caller, SB_FROM_CALLER, method, params, listener, user_data);
}

SbCall *
sb_bus_call_as_daemon (SbBus *bus, const char *method, SbJson params,
                       const sunaba_listener *listener, gpointer user_data)
{
  sunaba_message message = sb_message (params, -1);

  return sb_bus_call (bus, bus->self, method, &message, listener, user_data);
}

SbCall *
sb_bus_call_role (SbBus *bus, const char *role, SbJson params, const sunaba_listener *listener,
                  gpointer user_data)
{
  return sb_bus_call_as_daemon (bus, sb_bus_find_role (bus, role), params, listener, user_data);
}

void
sb_bus_tell_role_now (SbBus *bus, const char *role, SbJson params)
{
  sunaba_message message = sb_message (params, -1);
  SbCall *call = sb_bus_call (bus, bus->self, sb_bus_find_role (bus, role), &message, NULL, NULL);

  sb_clear_source (&call->next_turn);
  take_turn (call);
}

static void
cancel_tree (SbCall *call, gboolean abandoned)
{
  if (call->cancelled)
    return;

  call->cancelled = TRUE;
  call->abandoned = abandoned;
  schedule_turn (call);
  for (GList *child = call->children.head; child != NULL; child = child->next)
    cancel_tree (child->data, abandoned);
}

SbCall *
sb_bus_call_under (SbCall *parent, const char *method, const sunaba_message *params,
                   const sunaba_listener *listener, gpointer user_data)
{
  SbCall *call =
      sb_bus_call (parent->bus, parent->nested_caller, method, params, listener, user_data);

  call->parent = parent;
  g_queue_push_tail_link (&parent->children, &call->link);
  if (parent->cancelled)
    cancel_tree (call, parent->abandoned);

  return call;
}

void
sb_call_cancel (SbCall *call)
{
  cancel_tree (call, FALSE);
}

void
sb_call_abandon (SbCall *call)
{
  call->listener = NULL;
  cancel_tree (call, TRUE);
}

SbBus *
sb_call_get_bus (SbCall *call)
{
  return call->bus;
}

const char *
sb_call_get_method (SbCall *call)
{
  return call->method->name;
}

SbCaller *
sb_call_get_caller (SbCall *call)
{
  return call->caller;
}

SbJson
sb_call_get_params (SbCall *call)
{
  return sb_json_of_bytes (call->params);
}

SbJson
sb_call_get_description (SbCall *call)
{
  return call->method->description;
}

SbJson
sb_call_get_schema (SbCall *call)
{
  return call->method->params;
}

gconstpointer
sb_call_get_data (SbCall *call, gsize *length)
{
  return g_bytes_get_data (call->data, length);
}

void
sb_call_restart (gpointer call)
{
  ((SbCall *) call)->started = FALSE;
  schedule_turn (call);
}

int
sb_call_get_fd (SbCall *call)
{
  return call->fd;
}

GBytes *
sb_call_keep (SbCall *call, SbJson part)
{
  const char *start = g_bytes_get_data (call->params, NULL);

  return part.text != NULL ? g_bytes_new_from_bytes (call->params, part.text - start, part.length)
                           : NULL;
}

void
sb_call_on_cancel (SbCall *call, void (*cancelled) (void *user_data), void *user_data)
{
  call->on_cancel = cancelled;
  call->on_cancel_data = user_data;
}

gboolean
sb_call_is_abandoned (SbCall *call)
{
  return call->abandoned;
}

void
sb_call_emit (SbCall *call, const char *name, const sunaba_message *event)
{
  if (call->listener != NULL && call->listener->event != NULL)
    call->listener->event (name, event, call->listener_data);
}

void
sb_call_finish (SbCall *call, const sunaba_message *result, const sunaba_error *error)
{
  if (call->parent != NULL)
    g_queue_unlink (&call->parent->children, &call->link);

  for (GList *link; (link = g_queue_pop_head_link (&call->children)) != NULL;)
    {
      SbCall *child = link->data;

      child->parent = NULL;
      cancel_tree (child, TRUE);
    }

  if (call->listener != NULL)
    call->listener->done (result, error, call->listener_data);
  if (call->nested_caller != call->caller)
    g_cancellable_cancel (call->nested_caller->gone);

  if (error == NULL && call->method->changes != NULL)
    sb_bus_announce_change (call->bus, call->method->changes);

  call->bus->n_calls--;
  sb_clear_source (&call->next_turn);
  sb_clear_fd (&call->fd);
  sb_clear_fd (&call->result_fd);
  g_clear_error (&call->refusal);
  g_bytes_unref (call->params);
  g_bytes_unref (call->data);
  sb_caller_unref (call->nested_caller);
  sb_caller_unref (call->caller);
  g_free (call);
}

void
sb_call_return (SbCall *call, SbJson result)
{
  sunaba_message message = sb_message (result, call->result_fd);

  sb_call_finish (call, &message, NULL);
}

void
sb_call_return_error (SbCall *call, const GError *error)
{
  g_autoptr (SbFailure) failure = sb_failure_new (error);

  sb_call_finish (call, NULL, failure);
}

void
sb_call_attach_fd (SbCall *call, int fd)
{
  sb_clear_fd (&call->result_fd);
  call->result_fd = fd;
}

void
sb_call_answer (SbCall *call, SbJson result, const GError *error)
{
  if (error != NULL)
    sb_call_return_error (call, error);
  else
    sb_call_return (call, result.text != NULL ? result : sb_json_of ("{}"));
}
