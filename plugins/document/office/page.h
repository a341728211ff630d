/* SPDX-License-Identifier: MIT */

#pragma once

#include "document/source.h"

/* An HTML file as LibreOffice needs it: in UTF-8, and with the size of its paper. */
GBytes *sb_page_prepare (const SbSource *source, GError **error);
