/* SPDX-License-Identifier: MIT */

#include "daemon/run/evaluation.h"

#include "base/error.h"
#include "base/json-writer.h"
#include "base/message.h"

#define TIMEOUT_MS 10000

/* For a service's script. */
#define SERVICE_TIMEOUT_MS (15 * 60 * 1000)
#define SERVICE_MEMORY_MB 2048

typedef struct
{
  const SbEngine *engine;
  SbCall *call;
  GBytes *source;
  char *arguments;
  SbEvaluationFunc func;
  gpointer user_data;
  SbLimits limits;
  SbTicket ticket;
  SbSession *session;
  SbCaller *caller;
  SbGrant *grant; /* only a service's script has one */
} Evaluation;

static void
finish (Evaluation *evaluation, SbJson value, const GError *error)
{
  sb_call_on_cancel (evaluation->call, NULL, NULL);
  evaluation->func (evaluation->call, value,
                    error == NULL ? sb_session_get_lock (evaluation->session) : SB_JSON_NONE, error,
                    evaluation->user_data);

  g_clear_pointer (&evaluation->session, sb_session_free);
  if (evaluation->grant == NULL)
    sb_queue_leave (evaluation->engine->queue, &evaluation->ticket);
  g_clear_pointer (&evaluation->grant, sb_grant_unref);
  g_cancellable_cancel (evaluation->caller->gone);
  sb_caller_unref (evaluation->caller);
  g_bytes_unref (evaluation->source);
  g_free (evaluation->arguments);
  g_free (evaluation);
}

static void
on_failed (const GError *error, gpointer user_data)
{
  finish (user_data, SB_JSON_NONE, error);
}

static void
on_returned (SbJson result, gpointer user_data)
{
  finish (user_data, result, NULL);
}

static void
on_loaded (SbJson metadata, gpointer user_data)
{
  Evaluation *evaluation = user_data;
  g_autoptr (GError) error = NULL;
  SbInput input = { .metadata = metadata, .arguments = sb_json_of (evaluation->arguments) };

  if (evaluation->grant != NULL)
    sb_caller_grant (evaluation->caller, evaluation->grant);
  if (evaluation->arguments == NULL)
    finish (evaluation, metadata, NULL);
  else if (!sb_session_call_main (evaluation->session, &input, &evaluation->limits, &error))
    on_failed (error, evaluation);
}

static void
on_event (const char *name, SbJson event, gpointer user_data)
{
  const Evaluation *evaluation = user_data;
  sunaba_message message = sb_message (event, -1);

  if (g_str_equal (name, "progress"))
    sb_call_emit (evaluation->call, name, &message);
}

static void
on_turn (gpointer user_data)
{
  static const SbScriptHandlers handlers = { on_event, on_loaded, on_returned, on_failed };
  Evaluation *evaluation = user_data;
  g_autoptr (GError) error = NULL;
  SbScript script = { evaluation->source,
                      TRUE,
                      evaluation->limits,
                      evaluation->caller,
                      .resolving =
                          evaluation->arguments == NULL ? SB_RESOLVE_ANEW : SB_RESOLVE_NEVER,
                      .is_services = evaluation->grant != NULL };

  evaluation->session = sb_session_new (evaluation->engine, NULL, &error);
  if (evaluation->session == NULL ||
      !sb_session_load (evaluation->session, &script, &handlers, evaluation, &error))
    on_failed (error, evaluation);
}

static void
on_cancelled (void *user_data)
{
  g_autoptr (GError) error = g_error_new (SB_ERROR, SB_ERROR_CANCELLED, "Nothing was changed.");

  on_failed (error, user_data);
}

static Evaluation *
evaluation_new (const SbEngine *engine, SbCall *call, SbJson source, SbJson arguments,
                SbEvaluationFunc func, gpointer user_data)
{
  Evaluation *evaluation = g_new (Evaluation, 1);

  *evaluation = (Evaluation){ engine,
                              call,
                              g_bytes_new (source.text, source.length),
                              sb_json_dup (arguments),
                              func,
                              user_data,
                              sb_limits_default (),
                              .caller = sb_caller_new (SB_CALLER_SESSION) };
  sb_call_on_cancel (call, on_cancelled, evaluation);
  return evaluation;
}

gboolean
sb_evaluate (const SbEngine *engine, SbCall *call, SbJson source, SbJson arguments,
             SbEvaluationFunc func, gpointer user_data, GError **error)
{
  Evaluation *evaluation;

  if (!sb_session_check_source (source, error) ||
      !sb_queue_check_room (engine->queue, source.length, error))
    return FALSE;

  evaluation = evaluation_new (engine, call, source, arguments, func, user_data);
  evaluation->limits.timeout_ms = TIMEOUT_MS;
  evaluation->ticket = (SbTicket){ .start = on_turn,
                                   .user_data = evaluation,
                                   .memory_mb = evaluation->limits.memory_mb,
                                   .argument_bytes = source.length };
  sb_queue_enter (engine->queue, &evaluation->ticket);
  return TRUE;
}

void
sb_evaluate_for_service (const SbEngine *engine, SbCall *call, SbJson source, SbJson arguments,
                         SbGrant *grant, SbEvaluationFunc func)
{
  Evaluation *evaluation = evaluation_new (engine, call, source, arguments, func, NULL);

  evaluation->grant = sb_grant_ref (grant);
  evaluation->limits = (SbLimits){ SERVICE_TIMEOUT_MS, SERVICE_MEMORY_MB, .cpu_percent = 100 };
  on_turn (evaluation);
}

/* The worker checks the arguments of any script, so it gets an empty one with the schema. */
static char *
write_checker (SbJson schema, gboolean lists_problems)
{
  g_autoptr (GString) quoted = g_string_new (NULL);
  GString *source = g_string_new (NULL);
  g_autofree char *code = NULL;

  sb_json_add_quoted (quoted, NULL, schema.text != NULL ? schema : sb_json_of ("{}"));
  code = g_strdup_printf ("export const metadata = { inputSchema: JSON.parse(%s)%s };"
                          " export function main() {}",
                          quoted->str, lists_problems ? ", listsProblems: true" : "");
  sb_json_add_string (source, NULL, code);
  return g_string_free (source, FALSE);
}

gboolean
sb_evaluate_schema (const SbEngine *engine, SbCall *call, SbJson schema, SbJson arguments,
                    SbEvaluationFunc func, gpointer user_data, GError **error)
{
  g_autofree char *source = write_checker (schema, FALSE);

  return sb_evaluate (engine, call, sb_json_of (source),
                      arguments.text != NULL ? arguments : sb_json_of ("{}"), func, user_data,
                      error);
}

gboolean
sb_evaluate_problems (const SbEngine *engine, SbCall *call, SbJson schema, SbJson arguments,
                      SbEvaluationFunc func, GError **error)
{
  g_autofree char *source = write_checker (schema, TRUE);

  return sb_evaluate (engine, call, sb_json_of (source), arguments, func, NULL, error);
}
