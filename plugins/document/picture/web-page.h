/* SPDX-License-Identifier: MIT */

/* LibreOffice is allowed no file but the one it converts, and does not know inline SVG. So a web
 * page's pictures are put into it, as PNG and JPEG in data: URIs. */

#pragma once

#include "document/model/tree.h"

/* Returns @html with its pictures, of which none is over @max_width × @max_height pixels. It never
 * fails: what cannot be shown goes into the report of @document. */
GString *sb_web_page_embed (SbDocument *document, const char *html, double max_width,
                            double max_height);
