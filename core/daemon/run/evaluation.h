/* SPDX-License-Identifier: MIT */

/* A script that the daemon runs for its own purposes, with no permissions and
 * no history: to read a tool's metadata, or to check a value against a schema. */

#pragma once

#include "daemon/run/session.h"

/* Gets the metadata, or main()'s result. Must end the call, now or later. */
typedef void (*SbEvaluationFunc) (SbCall *call, SbJson value, SbJson lock, const GError *error,
                                  gpointer user_data);

/* Works for @call, and stops if that is cancelled. @source is a JSON string.
 * With absent @arguments, only loads the module; otherwise calls main() with them. */
gboolean sb_evaluate (const SbEngine *engine, SbCall *call, SbJson source, SbJson arguments,
                      SbEvaluationFunc func, gpointer user_data, GError **error);

/* Runs a service's own script, with @arguments and the permissions of @grant. It takes no place in
 * the queue, since a run that holds one may be waiting for it. */
void sb_evaluate_for_service (const SbEngine *engine, SbCall *call, SbJson source, SbJson arguments,
                              SbGrant *grant, SbEvaluationFunc func);

/* Checks @arguments as a run would against the inputSchema @schema. Either may be absent. */
gboolean sb_evaluate_schema (const SbEngine *engine, SbCall *call, SbJson schema, SbJson arguments,
                             SbEvaluationFunc func, gpointer user_data, GError **error);

/* The same, but what is wrong is no error: the result's structuredContent has it as problems. */
gboolean sb_evaluate_problems (const SbEngine *engine, SbCall *call, SbJson schema,
                               SbJson arguments, SbEvaluationFunc func, GError **error);
