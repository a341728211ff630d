/* SPDX-License-Identifier: MIT */

/* Brings the user's files to the daemon. */

#pragma once

#include "common/client.h"

/* With NULL @params, they are {"path": @path}. An error of the file system names the path. */
char *sb_client_call_at (SbClient *client, const char *method, const char *path, const char *params,
                         GError **error);

gboolean sb_client_is_folder (SbClient *client, const char *path);

/* Copies a file or folder to @destination, or into it if that is a folder. Without @overwrites,
 * fails with EEXIST. Adds the links and special files that it leaves out to @skipped.
 * With @overwrites the copy is a task that can be undone; @task_id, which may be NULL, gets its id.
 * Returns the copy's path. */
char *sb_client_put (SbClient *client, const char *source, const char *destination,
                     gboolean overwrites, GPtrArray *skipped, char **task_id, GError **error);
