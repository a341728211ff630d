/* SPDX-License-Identifier: MIT */

/* Markdown, HTML, and plain text as pages. */

#pragma once

#include "document/read.h"

SbReader sb_markup_read;
SbDescriber sb_markup_describe;
SbConverter sb_markup_convert;
