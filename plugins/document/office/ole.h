/* SPDX-License-Identifier: MIT */

/* The compound file that DOC, XLS, PPT and an Office file with a password are. */

#pragma once

#include "document/source.h"

/* Refuses one that is cut short, of which LibreOffice would convert what is left. */
gboolean sb_ole_identify (const SbSource *source, SbFormat *format, GError **error);

/* A guess, good enough to explain why a DOC, XLS or PPT could not be opened. */
gboolean sb_ole_seems_locked (const SbSource *source);
