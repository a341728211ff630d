/* SPDX-License-Identifier: MIT */

#pragma once

#include "document/source.h"

/* Gives @drawn, a PDF that cairo made of @source, without what its fonts do not use. NULL if
 * there is little to gain. */
GBytes *sb_pdf_trim_fonts (const SbSource *source, GBytes *drawn);
