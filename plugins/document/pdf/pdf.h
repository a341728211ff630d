/* SPDX-License-Identifier: MIT */

/* PDFs, and images as pages. */

#pragma once

#include "document/read.h"

SbReader sb_pdf_read, sb_image_read;
SbDescriber sb_pdf_describe, sb_image_describe;
SbConverter sb_image_convert;

/* convert with the option `inputs`. */
SbDocumentMethod sb_images_convert;

SbDocumentMethod sb_method_merge_pdf, sb_method_split_pdf, sb_method_extract_pages,
    sb_method_rotate_pdf, sb_method_watermark_pdf, sb_method_compress_pdf, sb_method_protect_pdf,
    sb_method_unlock_pdf, sb_method_read_form, sb_method_fill_form, sb_method_render_pdf,
    sb_method_ocr_pdf;
