/* SPDX-License-Identifier: MIT */

/* One run of LibreOffice, in a folder that is removed afterwards. */

#pragma once

#include "document/source.h"

/* Converts @content, which is in @source's format, to the format of @extension. */
GBytes *sb_soffice_convert (const SbSource *source, GBytes *content, const char *extension,
                            GError **error);
