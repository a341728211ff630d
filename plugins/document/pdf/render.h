/* SPDX-License-Identifier: MIT */

/* A PDF as poppler shows it. */

#pragma once

#include "document/source.h"

#include <gdk-pixbuf/gdk-pixbuf.h>
#include <poppler.h>

/* Names of our own, since not every poppler has cleanups for g_autoptr. */
typedef PopplerDocument SbViewer;
typedef PopplerPage SbViewerPage;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbViewer, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbViewerPage, g_object_unref)

PopplerDocument *sb_viewer_open (const SbSource *source, GError **error);
PopplerDocument *sb_viewer_duplicate (PopplerDocument *document);
PopplerPage *sb_viewer_get_page (const SbSource *source, PopplerDocument *document, guint number,
                                 GError **error);

/* poppler passes over damage. So if it has complained since sb_viewer_open(), or if @is_suspect,
 * qpdf decides whether anything is lost. A note of repair is appended to @notes. */
gboolean sb_viewer_check (const SbSource *source, gboolean is_suspect, GString *notes,
                          GError **error);

GdkPixbuf *sb_viewer_render (PopplerPage *page, double dpi, GError **error);
