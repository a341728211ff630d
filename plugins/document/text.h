/* SPDX-License-Identifier: MIT */

/* The methods that give a view of any document. */

#pragma once

#include "document/read.h"

SbConverter sb_text_convert;
SbDocumentMethod sb_method_info, sb_method_extract_text, sb_method_extract_tables,
    sb_method_convert;
