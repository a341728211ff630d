/* SPDX-License-Identifier: MIT */

#pragma once

#include <gtk/gtk.h>

/* Shows a PNG or a JPEG that a tool made, scaled down. Returns NULL for anything else: it is
 * decoded outside the sandbox, so only by these two much-tested libraries. */
GtkWidget *sb_picture_new (const guchar *data, gsize size, const char *description);
