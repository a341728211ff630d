/* SPDX-License-Identifier: MIT */

#pragma once

#include "document/source.h"

/* An HTML file as LibreOffice needs it: in UTF-8, with its pictures in it, and with the size of its
 * paper. What cannot be shown is reported in the result of the call. */
GBytes *sb_page_prepare (const SbSource *source, GError **error);
