/* SPDX-License-Identifier: MIT */

/* A stdio server's process, under the keeper. */

#pragma once

#include "mcp-client/definition.h"

typedef struct SbProcess SbProcess;

/* Runs once the server and all that it started have ended. @how is as "exited with status 1". */
typedef void (*SbExitFunc) (const char *how, gpointer user_data);

/* Sets @fds to a socket to its stdin and pipes from its stdout and stderr, for the caller to close.
 */
SbProcess *sb_process_start (const SbDefinition *definition, int fds[3], SbExitFunc func,
                             gpointer user_data, GError **error);

/* Has it ended. */
void sb_process_stop (SbProcess *process);

/* The same, but its function no longer runs. */
void sb_process_free (SbProcess *process);

/* Runs @func once no process is left, which may be before this returns. */
void sb_processes_wait (GSourceOnceFunc func, gpointer user_data);
void sb_processes_shut_down (void);
