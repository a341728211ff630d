/* SPDX-License-Identifier: MIT */

/* The bus: every request in the daemon is a call of a named method.
 *
 * A call starts, and a cancellation arrives, on a later turn of the main loop.
 * Answers arrive at once. So neither side is entered again from inside a
 * function that it called. */

#pragma once

#include "base/message.h"
#include "daemon/bus/caller.h"

#define SB_MISSING_PLUGIN_ADVICE                                                                   \
  "Install the package that has it; \"sunaba plugin list\" shows what is here."

#define SB_NO_REHEARSAL_ADVICE "Run it without dryRun, or leave that part out of the rehearsal."

typedef struct SbBus SbBus;
typedef struct sunaba_call SbCall;

/* Must end @call exactly once, now or later. @params lives as long as @call. */
typedef void (*SbMethodFunc) (SbCall *call, SbJson params, gpointer user_data);

SbBus *sb_bus_new (void);
void sb_bus_free (SbBus *bus);

/* @description is an entry of a manifest's "methods", and must outlive the bus. */
gboolean sb_bus_add_method (SbBus *bus, SbJson description, SbMethodFunc func, gpointer user_data,
                            GError **error);

/* For a method that was added with a NULL function. */
void sb_bus_implement (SbBus *bus, const char *name, SbMethodFunc func, gpointer user_data);

/* Those that were added with @user_data. Their descriptions must still outlive the bus. */
void sb_bus_remove_methods (SbBus *bus, gpointer user_data);

/* Whether a method is offered to assistants as the tool @name. */
gboolean sb_bus_has_tool (SbBus *bus, const char *name);

/* The method that does a job for the core, such as "seal". If there is none,
 * returns a name that no method has. */
const char *sb_bus_find_role (SbBus *bus, const char *role);
gboolean sb_bus_has_role (SbBus *bus, const char *role);

/* Adds the descriptions of the methods that @caller may call to an open array. */
void sb_bus_describe (SbBus *bus, const SbCaller *caller, GString *out);

/* Whether @name is a capability's method that @caller may call. */
gboolean sb_bus_check_capability (SbBus *bus, const SbCaller *caller, const char *name,
                                  GError **error);

guint sb_bus_count_calls (SbBus *bus);

/* Sends @call each announcement as an event, until it is cancelled. So a window never polls. */
void sb_bus_subscribe (SbBus *bus, SbCall *call);
gboolean sb_bus_has_subscribers (SbBus *bus);
void sb_bus_announce (SbBus *bus, const char *name, SbJson event);

/* Whether one has subscribed with the parameter @flag. */
gboolean sb_bus_has_subscriber_that (SbBus *bus, const char *flag);

/* The one observer hears each announcement too, but does not count as a subscriber. */
typedef void (*SbObserveFunc) (const char *name, SbJson event, gpointer user_data);
void sb_bus_observe (SbBus *bus, SbObserveFunc func, gpointer user_data);

/* Announces "changed". That also follows each call of a method whose description has "changes". */
void sb_bus_announce_change (SbBus *bus, const char *topic);

/* A call of the daemon's own. @listener may be NULL. */
SbCall *sb_bus_call_as_daemon (SbBus *bus, const char *method, SbJson params,
                               const sunaba_listener *listener, gpointer user_data);
SbCall *sb_bus_call_role (SbBus *bus, const char *role, SbJson params,
                          const sunaba_listener *listener, gpointer user_data);

/* The exception to the later turn, for what must be done before the user gets an answer. The
 * method must call nothing. */
void sb_bus_tell_role_now (SbBus *bus, const char *role, SbJson params);

/* For the caller. The handle is valid until the listener's done() returns. */

SbCall *sb_bus_call (SbBus *bus, SbCaller *caller, const char *method, const sunaba_message *params,
                     const sunaba_listener *listener, gpointer user_data);

typedef enum
{
  SB_FROM_CALLER,
  SB_FROM_PLUGIN,
  SB_FROM_UNREHEARSED_PLUGIN, /* whose calls are made for real also in a rehearsal */
} SbOrigin;

SbCall *sb_bus_call_from (SbBus *bus, SbCaller *caller, SbOrigin origin, const char *method,
                          const sunaba_message *params, const sunaba_listener *listener,
                          gpointer user_data);
SbCall *sb_bus_call_under (SbCall *parent, const char *method, const sunaba_message *params,
                           const sunaba_listener *listener, gpointer user_data);
void sb_call_cancel (SbCall *call);

/* For a caller that goes away: cancels, and nothing more reaches the listener. */
void sb_call_abandon (SbCall *call);

/* For the method. */

SbBus *sb_call_get_bus (SbCall *call);
const char *sb_call_get_method (SbCall *call);
SbCaller *sb_call_get_caller (SbCall *call);
SbJson sb_call_get_params (SbCall *call);
SbJson sb_call_get_description (SbCall *call);
SbJson sb_call_get_schema (SbCall *call);
gconstpointer sb_call_get_data (SbCall *call, gsize *length);
int sb_call_get_fd (SbCall *call);

/* Starts an open call again, on a later turn. */
void sb_call_restart (gpointer call);

/* Returns: (transfer full): @part of the parameters, without a copy. NULL if absent. */
GBytes *sb_call_keep (SbCall *call, SbJson part);

void sb_call_on_cancel (SbCall *call, void (*cancelled) (void *user_data), void *user_data);

/* Whether the caller went away, as opposed to asking for a stop. */
gboolean sb_call_is_abandoned (SbCall *call);

void sb_call_emit (SbCall *call, const char *name, const sunaba_message *event);
void sb_call_finish (SbCall *call, const sunaba_message *result, const sunaba_error *error);

/* Takes @fd, which sb_call_return() passes on with the result. */
void sb_call_attach_fd (SbCall *call, int fd);

/* Shorthands for sb_call_finish(). */
void sb_call_answer (SbCall *call, SbJson result, const GError *error); /* whichever is given */
void sb_call_return (SbCall *call, SbJson result);
void sb_call_return_error (SbCall *call, const GError *error);
