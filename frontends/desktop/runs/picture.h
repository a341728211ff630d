/* SPDX-License-Identifier: MIT */

/* A picture that a tool made, scaled down. A plugin's sandbox decodes it, and the window gets only
 * pixels. */

#pragma once

#include <gtk/gtk.h>

/* Takes @fd, which reads the picture's file. The widget shows the picture once it has arrived, or
 * else says why it cannot. */
GtkWidget *sb_picture_new (int fd, const char *description);

/* The same, for the file's bytes in Base64. */
GtkWidget *sb_picture_new_for_base64 (const char *base64, const char *description);

gboolean sb_is_named_as_picture (const char *path);

/* For reading. Returns -1 for anything else, such as a link, and for a NULL @path. */
int sb_open_regular_file (const char *path);
