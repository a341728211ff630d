/* SPDX-License-Identifier: MIT */

/* Office and ODF files, apart from their cells. */

#pragma once

#include "document/read.h"

SbReader sb_office_read;
SbDescriber sb_office_describe;

/* These need LibreOffice. */
SbReader sb_legacy_read;
SbConverter sb_office_convert;
