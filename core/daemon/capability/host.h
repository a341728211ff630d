/* SPDX-License-Identifier: MIT */

/* One sandbox with a capability plugin in it, seen from the daemon. */

#pragma once

#include "daemon/plugin.h"

typedef struct SbHost SbHost;

/* Each may free the host. None runs from inside a function here. */
typedef struct
{
  void (*loaded) (SbHost *host, gpointer user_data);
  void (*frame) (SbHost *host, const SbFrame *frame, gpointer user_data);

  /* The plugin did not load, or it crashed, hung or passed its budget. Nothing follows. */
  void (*ended) (SbHost *host, const GError *reason, gpointer user_data);
} SbHostHandlers;

SbHost *sb_host_start (SbPlugin *plugin, gboolean with_cache, const SbHostHandlers *handlers,
                       gpointer user_data, GError **error);

/* Destroys the sandbox. */
void sb_host_free (SbHost *host);

SbChannel *sb_host_get_channel (SbHost *host);
pid_t sb_host_get_pid (SbHost *host);

/* The parameters of "invoke", and the error that answers it. */
GString *sb_host_describe_call (SbCall *call, const char *method, SbJson options);
GError *sb_host_read_error (const SbFrame *frame);

/* While it is, a plugin that neither computes nor sends anything is taken to hang. */
void sb_host_set_busy (SbHost *host, gboolean is_busy);

/* Tries whether @plugin loads. @func runs once, later; @error is NULL if it does. */
typedef void (*SbProbeFunc) (SbPlugin *plugin, const GError *error, gpointer user_data);
gboolean sb_host_probe (SbPlugin *plugin, SbProbeFunc func, gpointer user_data, GError **error);
