/* SPDX-License-Identifier: MIT */

/* Tells the files that a program has not finished. */

#pragma once

#include <glib.h>

/* Whether @name, of a file or a folder, is hidden or is one that programs use for the time being.
 */
gboolean sb_is_passed_over (const char *name);

/* The name that the download @name will have, or NULL if it is none. A browser keeps an empty file
 * under that name meanwhile. With @is_tagged, @name is read as Firefox's "a.Xy12Ab_z.pdf.part". */
char *sb_get_final_name (const char *name, gboolean is_tagged);
