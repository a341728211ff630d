/* SPDX-License-Identifier: MIT */

#pragma once

#include "files/tree.h"

/* Adds to an open object those of @files that are still as a task left them, each with that task's
 * id. They are whole paths in @folder. It takes a pass over the journal, however few they are. */
gboolean sb_authors_write (SbTree *tree, const char *folder, const char *const *files, GString *out,
                           GError **error);
