/* SPDX-License-Identifier: MIT */

/* The compound file that DOC, XLS, PPT and an Office file with a password are. */

#pragma once

#include "document/source.h"

typedef void (*SbStreamFunc) (const char *name, gpointer user_data);

/* Refuses one that is cut short, of which LibreOffice would convert what is left. @other is given
 * the name of each stream that tells no format. */
gboolean sb_ole_identify (const SbSource *source, SbFormat *format, SbStreamFunc other,
                          gpointer user_data, GError **error);

/* A guess, good enough to explain why a DOC, XLS or PPT could not be opened. */
gboolean sb_ole_seems_locked (const SbSource *source);
