/* SPDX-License-Identifier: MIT */

/* A session: one worker, and the scripts that it runs one after another.
 *
 * A script is two steps. sb_session_load() evaluates the module with no
 * permissions; sb_session_call_main() runs it. Then sb_session_rest() or
 * sb_session_free() ends it.
 *
 * A script that imports packages needs their code first, which the plugin with the role "prepare"
 * gives as a file, together with a lock: JSON that says exactly what that code is. Of a lock the
 * core reads only "packages" and "imported", two lists of NAME@VERSION. No clock runs meanwhile. */

#pragma once

#include "daemon/loader/plugins.h"
#include "daemon/policy/metadata.h"
#include "daemon/run/queue.h"
#include "sandbox/pool.h"

/* What it takes to run a script. */
typedef struct
{
  SbPlugins *plugins;
  SbPool *pool;
  SbQueue *queue;
} SbEngine;

typedef struct SbSession SbSession;

/* Each may free the session. None runs from inside a function here. */
typedef struct
{
  void (*event) (const char *name, SbJson event, gpointer user_data); /* may be NULL */
  void (*loaded) (SbJson metadata, gpointer user_data);
  void (*returned) (SbJson result, gpointer user_data);

  /* In either step. Whether the session survived, sb_session_is_alive() tells. */
  void (*failed) (const GError *error, gpointer user_data);
} SbScriptHandlers;

/* @only_source is the one script that it will load, or NULL. */
SbSession *sb_session_new (const SbEngine *engine, GBytes *only_source, GError **error);

/* Destroys the sandbox. */
void sb_session_free (SbSession *session);

gboolean sb_session_is_alive (SbSession *session);

/* For a script without a lock. */
typedef enum
{
  SB_RESOLVE_NEVER,
  SB_RESOLVE_AS_LATELY, /* the same imports get the same packages for a while */
  SB_RESOLVE_ANEW,
} SbResolving;

typedef struct
{
  GBytes *source;          /* a JSON string */
  gboolean reads_metadata; /* if not, loaded() gets null */
  SbLimits limits;
  SbCaller *caller; /* of the worker's calls */
  const char *lock; /* or NULL */
  SbResolving resolving;
  gboolean is_services; /* it may import "sunaba:service" */
} SbScript;

gboolean sb_session_load (SbSession *session, const SbScript *script,
                          const SbScriptHandlers *handlers, gpointer user_data, GError **error);
/* That of the script which has loaded. It is absent if that imports no package. */
SbJson sb_session_get_lock (SbSession *session);

/* What main() is called with. All but the metadata may be left out. */
typedef struct
{
  const char *task_id;
  SbJson metadata;
  SbJson arguments;
  SbJson settings;
  SbJson session; /* what persistSession has kept, or a login */
  gboolean is_signed_in;
  SbPlugin *session_plugin; /* see daemon/capability/session-plugin.h */
  gboolean keeps_sandbox;   /* for the next script with its sandboxId */
} SbInput;

gboolean sb_session_call_main (SbSession *session, const SbInput *input, const SbLimits *limits,
                               GError **error);

/* Freezes a script that has to wait for the user or the queue, and stops its clock. */
void sb_session_set_paused (SbSession *session, gboolean paused);

/* Ends the script's open calls, and freezes the worker until the next load. */
void sb_session_rest (SbSession *session);

/* How long the current script has executed, and the most memory so far. */
gint64 sb_session_get_elapsed_us (SbSession *session);
gsize sb_session_get_peak_bytes (SbSession *session);

/* Refuses a source that is over the limit. */
gboolean sb_session_check_source (SbJson source, GError **error);
