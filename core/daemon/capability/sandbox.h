/* SPDX-License-Identifier: MIT */

/* One sandbox with a capability plugin in it, seen from the daemon. */

#pragma once

#include "base/channel.h"
#include "daemon/bus/peer.h"
#include "daemon/loader/plugin.h"
#include "sandbox/launcher.h"

typedef struct SbSandbox SbSandbox;

/* Each may free the sandbox. None runs from inside a function here. */
typedef struct
{
  void (*loaded) (SbSandbox *sandbox, gpointer user_data);
  void (*frame) (SbSandbox *sandbox, const SbFrame *frame, gpointer user_data);

  /* The plugin did not load, or it crashed, hung or passed its budget. Nothing follows. */
  void (*ended) (SbSandbox *sandbox, const GError *reason, gpointer user_data);
} SbSandboxHandlers;

/* What it gets beside that which its manifest asks for. */
typedef struct
{
  gboolean with_cache;
  const SbDisplay *display; /* or NULL. With one, its program is the manifest's windowProgram */
  gboolean is_spare;        /* it will wait, and should be small meanwhile */
} SbExtras;

SbSandbox *sb_sandbox_start (SbPlugin *plugin, SbExtras extras, const SbSandboxHandlers *handlers,
                             gpointer user_data, GError **error);

/* Destroys the sandbox. */
void sb_sandbox_free (SbSandbox *sandbox);

/* Returns: (nullable): a text that changes whenever a new sandbox of @plugin's, without extras,
 * would differ from an older one. NULL if none can be started. */
char *sb_sandbox_get_stamp (SbPlugin *plugin);

void sb_sandbox_set_handlers (SbSandbox *sandbox, const SbSandboxHandlers *handlers,
                              gpointer user_data);
gboolean sb_sandbox_is_loaded (SbSandbox *sandbox);

/* For one that has loaded. While frozen it executes nothing, and so is not watched. */
void sb_sandbox_set_frozen (SbSandbox *sandbox, gboolean frozen);

SbChannel *sb_sandbox_get_channel (SbSandbox *sandbox);
pid_t sb_sandbox_get_pid (SbSandbox *sandbox);

/* Returns: (transfer full): what puts the plugin's own calls on the bus. */
SbPeer *sb_sandbox_new_peer (SbSandbox *sandbox);

/* Sends "invoke" with the id @id, and @call's caller and bytes. The host reads the syntax of
 * @options by @schema, which may be absent. */
void sb_sandbox_invoke (SbSandbox *sandbox, guint32 id, SbCall *call, const char *method,
                        SbJson options, SbJson schema);

/* The error that answers it. */
GError *sb_sandbox_read_error (const SbFrame *frame);

/* While it is, a plugin that neither computes nor sends anything is taken to hang. */
void sb_sandbox_set_busy (SbSandbox *sandbox, gboolean is_busy);

/* Tries whether @plugin loads. @func runs once, later; @error is NULL if it does. */
typedef void (*SbProbeFunc) (SbPlugin *plugin, const GError *error, gpointer user_data);
gboolean sb_sandbox_probe (SbPlugin *plugin, SbProbeFunc func, gpointer user_data, GError **error);
