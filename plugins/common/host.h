/* SPDX-License-Identifier: MIT */

/* The host table in GLib's terms. Each plugin links its own copy. */

#pragma once

#include "base/error.h"
#include "base/message.h"

/* Set by sb_plugin_init(). */
extern const sunaba_host *sb_host;
extern sunaba_context *sb_context;

/* Can be a plugin's init(). */
bool sb_plugin_init (const sunaba_host *host, sunaba_context *context);

void sb_host_complete (sunaba_call *call, SbJson result);
void sb_host_fail (sunaba_call *call, const GError *error);

/* Completes @call with an empty object, unless there is an @error. */
void sb_host_conclude (sunaba_call *call, const GError *error);
void sb_host_emit (sunaba_call *call, const char *name, SbJson event, int fd);
sunaba_call *sb_host_call (sunaba_call *parent, const char *method, SbJson params,
                           const sunaba_listener *listener, gpointer user_data);
/* A call of the plugin's own, whose answer does not matter. */
void sb_host_tell (const char *method, SbJson params);
const char *sb_host_config (const char *key);
