/* SPDX-License-Identifier: MIT */

/* Markdown, HTML, EPUB, and plain text as pages. */

#pragma once

#include "document/read.h"

SbReader sb_markup_read, sb_epub_read;
SbDescriber sb_markup_describe, sb_epub_describe;
SbConverter sb_markup_convert;
