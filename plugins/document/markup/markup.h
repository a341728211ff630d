/* SPDX-License-Identifier: MIT */

/* Markdown, HTML, and plain text as pages. */

#pragma once

#include "document/text.h"

SbTextReader sb_markup_read_text;
SbDescriber sb_markup_describe;
SbConverter sb_markup_convert;
