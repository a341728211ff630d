/* SPDX-License-Identifier: MIT */

/* What one call of a capability may read: the files and bytes that its options name. */

#pragma once

#include "daemon/capability/blobs.h"
#include "daemon/policy/grant.h"
#include "files/access.h"

typedef struct SbInputs SbInputs;

SbInputs *sb_inputs_new (SbAccess *access, const SbGrant *grant, SbBlobs *blobs);
void sb_inputs_free (SbInputs *inputs);

/* @value is a path or {"$bytes": id}. Returns the path that the plugin knows it by. */
char *sb_inputs_add (SbInputs *inputs, const char *option, SbJson value, gboolean may_be_folder,
                     GError **error);

/* Whether @path is an input, or lies in one. */
gboolean sb_inputs_check (SbInputs *inputs, const char *path, GError **error);

/* The bytes that stand behind @path, or NULL if it is a file of the tree. */
SbStaged *sb_inputs_get_bytes (SbInputs *inputs, const char *path);

/* Writes the answer to the host's "list" into an open object. */
gboolean sb_inputs_list (SbInputs *inputs, const char *path, GString *out, GError **error);

/* Words an SB_ERRNO error, whose own message is only advice. Leaves others as they are. */
gboolean sb_explain_file_error (GError **error, const char *verb, const char *path);
