/* SPDX-License-Identifier: MIT */

/* Writes a package in memory. */

#pragma once

#include <glib.h>

/* @parts has a name, then its text, and so on up to a NULL. They replace parts of @base, or if that
 * is NULL, make a new ZIP. Returns NULL on failure. */
GBytes *sb_archive_write (GBytes *base, const char *const *parts);
