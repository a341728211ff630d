/* SPDX-License-Identifier: MIT */

/* What the daemon and a capability plugin's host agree on.
 *
 * The host starts as a script worker does, with its channel at SB_WORKER_CHANNEL_FD
 * and the event "ready". The daemon then calls, one at a time:
 *
 *   load    {module, releasesPages}             → null
 *   invoke  {method, options, schema?, caller}  → the plugin's data
 *
 * invoke gives these events, which get no answer:
 *
 *   create    {output, name}      the host numbers its outputs
 *   write     {output, offset}    with the bytes
 *   close     {output, modifiedMs}
 *   progress  {progress, total}
 *   emit      {name, value}       for the tool
 *   log       a string, which may also come at any other time
 *
 * A session plugin gets calls in parallel. They may bring bytes, and their answers a descriptor.
 *
 * During invoke, the host may call these, and what the manifest lists under "uses":
 *
 *   open  {path}  → null, with a descriptor
 *   list  {path}  → the path's own {type, size, modifiedMs, version}, with "entries"
 *                   for a folder: the same for each thing in it, with a "name" */

#pragma once

#include "base/worker-protocol.h"

#define SB_HOST_PLUGIN_FOLDER "/plugin"
#define SB_HOST_CACHE_FOLDER "/cache"
#define SB_HOST_MAX_OPEN_OUTPUTS 64
