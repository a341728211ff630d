/* SPDX-License-Identifier: MIT */

/* Office and ODF files, apart from their cells. */

#pragma once

#include "document/text.h"

SbTextReader sb_office_read_text;
SbDescriber sb_office_describe;

/* These need LibreOffice. */
SbTextReader sb_legacy_read_text;
SbConverter sb_office_convert;
