/* SPDX-License-Identifier: MIT */

#pragma once

#include "common/picture/libvips.h"

/* libvips reads all the directories of a TIFF to open one page, which makes a long fax take
 * quadratic time. This gives it a file in which @page, from 1, is the only one.
 *
 * Returns: (nullable): NULL unless @bytes, which it borrows, are a TIFF with such a page. */
VipsSource *sb_tiff_page_open (GBytes *bytes, guint page);
