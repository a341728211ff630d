/* SPDX-License-Identifier: MIT */

#pragma once

#include "files/tree.h"

/* The user's giving and taking back of shares. These belong on the fiber. */

/* @search_path is the user's PATH, which may be NULL. Ours is looked at too. A folder that is
 * shared under @name already becomes writable or read-only, and its drive is looked at anew. */
gboolean sb_tree_share (SbTree *tree, const char *name, const char *folder, gboolean is_writable,
                        const char *search_path, GError **error);
gboolean sb_tree_unshare (SbTree *tree, const char *name, GError **error);

/* Refuses a root for the tree that overlaps a writable share. The tree need not be open. */
gboolean sb_tree_check_apart (SbTree *tree, const char *root, GError **error);
