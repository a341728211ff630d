/* SPDX-License-Identifier: MIT */

/* What the daemon and the script worker agree on.
 *
 * Once it is locked down, the worker sends the event "ready". The daemon then
 * calls, one at a time:
 *
 *   load  {source, readsMetadata, mayPrepare, isServices, capabilities, memoryLimit} → the
 * metadata, or null main  {taskId, metadata, arguments, settings, sessionPlugin, session,
 * keepsSandbox, memoryLimit} → the result
 *
 * Both give "console" events, a string each, and main gives "progress", "notification", "notice"
 * and, for a capability's call, "failure" events. "unfinished" precedes the error of a script that
 * is still under way. main is answered once the script's file work has ended too. The worker's own
 * calls go to the bus. */

#pragma once

enum
{
  SB_WORKER_CHANNEL_FD = 3,
  SB_WORKER_IMAGE_FD,
  SB_WORKER_FILTER_FD, /* the seccomp program to apply before running a tool */
};

/* With mayPrepare, load fails so, before it runs any of the script, if that seems to import a
 * package. It is then called again, with a descriptor for the packages' image if there are any. */
#define SB_WORKER_UNPREPARED "unprepared"

/* With this option the program is a parent, which runs no script. It forks a worker, and another
 * whenever that has been killed. If one ends in any other way, so does the parent. Each sends
 * "ready" on the parent's socket, with the descriptor of a socket of its own, and keeps only that.
 */
#define SB_WORKER_PARENT_OPTION "--parent"

/* Holds the system's time zone rules, if there are any; see sandbox/zones.h. */
#define SB_WORKER_ZONES_FOLDER "/zones"

#define SB_WORKER_STACK_BYTES (8UL << 20)
#define SB_WORKER_EXIT_OUT_OF_MEMORY 75
