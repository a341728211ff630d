/* SPDX-License-Identifier: MIT */

/* Reads several pages' pictures at once. Only OCR runs in other threads. */

#pragma once

#include "document/pdf/ocr.h"
#include "document/pdf/render.h"

typedef struct SbOcrQueue SbOcrQueue;

/* Gets the pages in the order in which they are done, inside the calls that take an error.
 * @reading is NULL if there is a @problem. */
typedef gboolean SbReadingFunc (gpointer page, const SbReading *reading, const GError *problem,
                                GError **error);

SbOcrQueue *sb_ocr_queue_new (SbReadingFunc *func, GDestroyNotify page_free);

/* Waits for the pages that are under way, and drops them. */
void sb_ocr_queue_free (SbOcrQueue *queue);

/* Does sb_viewer_render() once there is room to read the picture. */
GdkPixbuf *sb_ocr_queue_render (SbOcrQueue *queue, PopplerPage *page, double dpi, GError **error);

/* Does sb_ocr_read() in its turn. Takes @page, also if it fails. */
gboolean sb_ocr_queue_add (SbOcrQueue *queue, GdkPixbuf *flat, const char *language, gpointer page,
                           GError **error);

gboolean sb_ocr_queue_finish (SbOcrQueue *queue, GError **error);
