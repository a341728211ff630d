/* SPDX-License-Identifier: MIT */

/* The interface between Sunaba and its plugins.
 *
 * A plugin is a folder with a manifest.json, which describes its methods, and
 * a module, which exports SUNABA_PLUGIN_SYMBOL. The two sides talk in calls.
 * A call has JSON parameters and gives any number of events, then exactly one
 * result or error.
 *
 * Threads: every function here, in both tables, is called on the thread that
 * called init(), unless its comment says otherwise. That thread runs GLib's
 * default main context. A service plugin shares it with the whole daemon, and
 * must never block. A capability plugin has a sandboxed process to itself, gets
 * one call at a time there, and may block.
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
#define SUNABA_ABI_MINOR 6
#define SUNABA_PLUGIN_SYMBOL "sunaba_plugin_v1"

/* The host's record of one loaded plugin. Valid until shutdown() returns. */
typedef struct sunaba_context sunaba_context;

/* One call. An incoming call is valid until the plugin completes or fails it,
 * an outgoing one until its listener's done() returns. */
typedef struct sunaba_call sunaba_call;

/* A file that a capability is writing. Valid until close_output(), or until its call ends. */
typedef struct sunaba_output sunaba_output;

typedef enum
{
  SUNABA_ENTRY_FILE,
  SUNABA_ENTRY_FOLDER,
  SUNABA_ENTRY_OTHER, /* a link or a device, which cannot be opened */

  /* Since 1.3. A folder that cannot be listed, for a method with "skipsUnreadable". */
  SUNABA_ENTRY_UNREADABLE,
} sunaba_entry_type;

/* An input, or something in an input folder. */
typedef struct
{
  const char *path;
  sunaba_entry_type type;
  int64_t size;
  int64_t modified_ms; /* since 1970 */
  int64_t version; /* Since 1.3. Changes when the file does, also if its size and time do not. */
} sunaba_entry;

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
   * are cancelled. A capability's result is the `data` that the tool gets: an
   * object, or NULL for an empty one. Its outputs take their places on
   * complete(), and are dropped on fail(). */
  void (*complete) (sunaba_call *call, const sunaba_message *result);
  void (*fail) (sunaba_call *call, const sunaba_error *error);

  /* Sends an event to the caller. @name is at most 64 bytes. */
  void (*emit) (sunaba_call *call, const char *name, const sunaba_message *event);

  /* Sets the function that runs, at most once, when the caller cancels or goes
   * away. The plugin must still end the call. Set it before invoke() returns.
   * A capability needs none: cancelling destroys its sandbox. */
  void (*on_cancel) (sunaba_call *call, void (*cancelled) (void *data), void *data);

  /* Calls a method. Under a @parent, the call has that call's caller and is
   * cancelled with it; with NULL, the caller is the plugin itself. @listener
   * must stay valid until its done() has run. Never returns NULL. A capability
   * may call only what its manifest lists under "uses", and only under a parent. Since
   * 1.2, a service may give a role, such as "notify", in place of a method. */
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

  /* Since 1.1. These are for capabilities, on any thread, and NULL for a service.
   *
   * If the host cannot do what is asked, as when the quota is full or the user
   * has not approved, it fails the call with the reason and destroys the
   * sandbox. So most of these have no failure for the plugin to handle. */

  /* An option, by its name or by a path such as "steps/0/width". A string lives as
   * long as the call, and is NULL if the option is absent or is no string. true is
   * 1 and false is 0, and a list gives its length. */
  const char *(*get_string) (sunaba_call *call, const char *option);
  double (*get_number) (sunaba_call *call, const char *option, double fallback);

  /* Add a member to the result, beside any that complete() is given. */
  void (*set_string) (sunaba_call *call, const char *key, const char *value);
  void (*set_number) (sunaba_call *call, const char *key, double value);

  /* @path is the value of an input option, or a path that walk_input() gave. Returns
   * a descriptor that reads the file and that the plugin closes, or -1 with errno set. */
  int (*open_input) (sunaba_call *call, const char *path);

  /* Gives @each the input at @path and, if it is a folder, all that is beneath it:
   * each folder before its content, in the order of the names. @each may use the
   * functions here, and returns false to stop. Returns false if it was stopped. */
  bool (*walk_input) (sunaba_call *call, const char *path,
                      bool (*each) (const sunaba_entry *entry, void *data), void *data);

  /* Starts a file. For a method with an output folder, @name is a relative path
   * in it; a final slash makes a folder, and gives NULL. For a method with one
   * output, @name, such as "photo.png", suggests a name if the tool gave none.
   * At most 64 may be open at once. */
  sunaba_output *(*create_output) (sunaba_call *call, const char *name);

  /* Writes at @offset, or with -1, after the last write. */
  void (*write_output) (sunaba_output *output, const void *bytes, size_t length, int64_t offset);

  /* Optional: complete() closes what is still open. A @modified_ms of 0 means now. */
  void (*close_output) (sunaba_output *output, int64_t modified_ms);

  /* Tells the user how far the call is. Call it as often as is convenient. @total is 0 if it
   * is unknown. */
  void (*progress) (sunaba_call *call, double done, double total);

  /* Since 1.2. These are for services, and NULL for a capability. */

  /* While any plugin holds the daemon, it does not exit when idle, and it starts at login. */
  void (*hold) (sunaba_context *context, bool holds);

  /* A folder that exists, is private to the plugin, and is kept. Valid until shutdown() returns. */
  const char *(*state_folder) (sunaba_context *context);

  /* Since 1.4, for services. Counts a read or a write of @account in the receipt of the run that
   * made @call. */
  void (*count_use) (sunaba_call *call, const char *account, bool is_write);

  /* Since 1.5, for capabilities. As open_input(), for the file that the call's one output would
   * replace, so that the plugin can refuse to destroy it. errno is ENOENT if there is none.
   *
   * The run may need the user's approval to read that file. @label, which may be NULL, spares it
   * that for a file which the plugin wrote itself and which has not changed since: one that ends in
   * the SHA-256, in lowercase hexadecimal, of @label and all of its bytes before. Such a run gets
   * ENOENT for it. A label can be guessed, so it must hold nothing private. */
  int (*open_replaced) (sunaba_call *call, const char *label);

  /* Since 1.6, for capabilities. Says that open_input() will soon be called for @path, so that the
   * host can open the file meanwhile. That counts as a read, even if the call never comes. It does
   * nothing while 64 such files wait to be taken. */
  void (*prefetch_input) (sunaba_call *call, const char *path);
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
