/* SPDX-License-Identifier: MIT */

/* The interface between Sunaba and its plugins.
 *
 * A plugin is a folder with a manifest.json, which describes its methods, and
 * a module, which exports SUNABA_PLUGIN_SYMBOL. The two sides talk in calls.
 * A call has JSON parameters and gives any number of events, then exactly one
 * result or error.
 *
 * Threads: every function here, in both tables, is called on the thread that
 * called init(). A service plugin shares that thread, and its default
 * GMainContext, with the whole daemon, so it must never block.
 *
 * Ownership: every pointer and descriptor that is passed, in either direction,
 * is borrowed until the function returns, unless its comment says otherwise.
 * Copy or dup() what you keep.
 *
 * Versions: the major version is part of the exported symbol's name. Within a
 * major version, tables only grow at their end, and each addition raises the
 * minor version. */

#ifndef SUNABA_PLUGIN_H
#define SUNABA_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SUNABA_ABI_MAJOR 1
#define SUNABA_ABI_MINOR 0
#define SUNABA_PLUGIN_SYMBOL "sunaba_plugin_v1"

/* The host's record of one loaded plugin. Valid until shutdown() returns. */
typedef struct sunaba_context sunaba_context;

/* One call. An incoming call is valid until the plugin completes or fails it,
 * an outgoing one until its listener's done() returns. */
typedef struct sunaba_call sunaba_call;

/* Parameters, an event or a result. */
typedef struct
{
  const char *json; /* one valid JSON value in UTF-8; not NUL-terminated */
  size_t length;
  int fd; /* a descriptor that travels with the message, or -1 */

  /* Bytes that travel with a call's parameters, such as those to write to a file. */
  const void *data;
  size_t data_length;
} sunaba_message;

typedef struct
{
  const char *code;    /* such as "not_found", or "ENOENT" */
  const char *message; /* what happened and how to put it right */
} sunaba_error;

/* Receives the answers to an outgoing call. Neither function runs from inside
 * call() or cancel(). */
typedef struct
{
  /* May be NULL. */
  void (*event) (const char *name, const sunaba_message *event, void *data);

  /* Runs exactly once, also after cancel(). Either @result or @error is NULL. */
  void (*done) (const sunaba_message *result, const sunaba_error *error, void *data);
} sunaba_listener;

/* What the host offers. The table is valid until shutdown() returns. */
typedef struct
{
  size_t size;    /* of this struct, as the host knows it */
  uint32_t minor; /* the host's minor version */

  /* End an incoming call. Calls that were made under it and are still open
   * are cancelled. */
  void (*complete) (sunaba_call *call, const sunaba_message *result);
  void (*fail) (sunaba_call *call, const sunaba_error *error);

  /* Sends an event to the caller. @name is at most 64 bytes. */
  void (*emit) (sunaba_call *call, const char *name, const sunaba_message *event);

  /* Sets the function that runs, at most once, when the caller cancels or goes
   * away. The plugin must still end the call. Set it before invoke() returns. */
  void (*on_cancel) (sunaba_call *call, void (*cancelled) (void *data), void *data);

  /* Calls a method. Under a @parent, the call has that call's caller and is
   * cancelled with it; with NULL, the caller is the plugin itself. @listener
   * must stay valid until its done() has run. Never returns NULL. */
  sunaba_call *(*call) (sunaba_context *context, sunaba_call *parent, const char *method,
                        const sunaba_message *params, const sunaba_listener *listener, void *data);

  /* Asks for an outgoing call to stop. */
  void (*cancel) (sunaba_call *call);

  /* Writes a line to the daemon's log. */
  void (*log) (sunaba_context *context, const char *text);

  /* Who made @call, as NUL-terminated JSON that lives as long as the call:
   *   {"kind": "user" | "assistant" | "service"}, or
   *   {"kind": "session", "taskId": "…", "permissions": {…}} for a run. */
  const char *(*caller) (sunaba_call *call);

  /* Adds @subject to the list @list in the receipt of the run that made @call.
   * Does nothing for other callers. */
  void (*record) (sunaba_call *call, const char *list, const char *subject);

  /* The value of @key, such as "network.ca-file", or its default, or NULL. It
   * has passed the check for the type that the manifest gives it, and is valid
   * until control returns to the host. */
  const char *(*config) (sunaba_context *context, const char *key);
} sunaba_host;

/* What a plugin exports. */
typedef struct
{
  size_t size;    /* sizeof (sunaba_plugin) */
  uint32_t minor; /* the lowest minor version that has all that the plugin uses */

  /* Runs once, before the first invoke(). On failure, log() the reason and
   * return false. */
  bool (*init) (const sunaba_host *host, sunaba_context *context);

  /* Starts a call of one of the manifest's methods. The host has checked the
   * caller, and @params against the method's schema. @params stays valid until
   * the call ends. */
  void (*invoke) (sunaba_call *call, const char *method, const sunaba_message *params);

  /* Runs once, after every call has ended. May be NULL. */
  void (*shutdown) (void);
} sunaba_plugin;

__attribute__ ((visibility ("default"))) extern const sunaba_plugin sunaba_plugin_v1;

#endif
