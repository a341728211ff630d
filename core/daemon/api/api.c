/* SPDX-License-Identifier: MIT */

#include "daemon/api/api.h"

#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/policy/resources.h"
#include "daemon/run/run.h"
#include "files/fiber.h"

typedef gboolean QuickFunc (gpointer part, SbCall *call, SbJson params, GString *out,
                            GError **error);
typedef gboolean SlowFunc (gpointer part, SbCall *call, SbJson params, GError **error);

typedef struct
{
  const SbMethod *method;
  gpointer part;
} Binding;

typedef struct
{
  const Binding *binding;
  SbCall *call;
  GString *out; /* NULL for a slow method */
  GError *error;
} Invocation;

static void
run_method (gpointer user_data)
{
  Invocation *invocation = user_data;
  const Binding *binding = invocation->binding;
  SbCall *call = invocation->call;
  SbCaller *caller = sb_call_get_caller (call);

  /* Its run may have ended while it waited for the fiber. */
  if (caller->kind == SB_CALLER_SESSION && caller->run == NULL)
    sb_fail (&invocation->error, SB_ERROR_CANCELLED, "The script has ended.");
  else if (invocation->out == NULL)
    ((SlowFunc *) binding->method->func) (binding->part, call, sb_call_get_params (call),
                                          &invocation->error);
  else
    ((QuickFunc *) binding->method->func) (binding->part, call, sb_call_get_params (call),
                                           invocation->out, &invocation->error);
}

static void
answer (gpointer user_data)
{
  g_autofree Invocation *invocation = user_data;
  g_autoptr (GString) out = invocation->out;
  g_autoptr (GError) error = invocation->error;

  if (error != NULL ? error->domain != SB_WAITING : out != NULL)
    sb_call_answer (invocation->call, error == NULL ? sb_json_finish (out) : SB_JSON_NONE, error);
}

static void
invoke (SbCall *call, SbJson params, gpointer user_data)
{
  const Binding *binding = user_data;
  Invocation *invocation = g_new (Invocation, 1);

  *invocation =
      (Invocation){ binding, call, binding->method->kind != SB_SLOW ? sb_json_new ('{') : NULL };
  if (binding->method->kind == SB_ON_FIBER)
    {
      sb_fiber_queue (run_method, answer, invocation);
      return;
    }

  run_method (invocation);
  answer (invocation);
}

void
sb_api_declare (SbBus *bus, SbConfig *config)
{
  SbJson descriptions, keys, entry;

  sb_json_unpack (sb_resource_json ("manifest.json"), "methods", &descriptions, "config", &keys,
                  NULL);
  for (SbJsonIter iter = sb_json_iter (descriptions); sb_json_next (&iter, NULL, &entry);)
    sb_bus_add_method (bus, entry, NULL, NULL, NULL);
  for (SbJsonIter iter = sb_json_iter (keys); sb_json_next (&iter, NULL, &entry);)
    sb_config_declare (config, entry);
}

gpointer
sb_api_implement (SbBus *bus, const SbMethod *table, gpointer part)
{
  gsize count = 0;
  Binding *bindings;

  while (table[count].name != NULL)
    count++;

  bindings = g_new (Binding, count);
  for (gsize i = 0; i < count; i++)
    {
      bindings[i] = (Binding){ &table[i], part };
      sb_bus_implement (bus, table[i].name, invoke, &bindings[i]);
    }

  return bindings;
}
