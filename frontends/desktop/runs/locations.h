/* SPDX-License-Identifier: MIT */

/* Tools' paths as a person knows them. @places is the result of files.root. */

#pragma once

#include "base/json.h"

/* Where @path is on this computer. NULL if its folder is no longer shared. */
char *sb_locate (SbJson places, const char *path);

/* Text of a tool's or a file's, on one short line, and without what could reorder the rest. */
char *sb_word_foreign (const char *text, glong max_chars);

/* The last part of @path. */
char *sb_word_file_name (const char *path);

/* The names in @path, which may be relative, as in "Invoices › 2026". */
char *sb_word_path (const char *path);

/* The same for a folder, and for a shared one where it really is. */
char *sb_word_place (SbJson places, const char *folder);

/* The deepest folder that holds both. Takes @folder, which may be NULL at first. */
char *sb_widen_folder (char *folder, const char *path);
