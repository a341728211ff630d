/* SPDX-License-Identifier: MIT */

#include "desktop/picture.h"

#include <string.h>

#define MAX_PIXELS 50e6
#define MAX_WIDTH 1200
#define MAX_HEIGHT 720

/* A size of 0 makes the loader stop. */
static void
on_size (GdkPixbufLoader *loader, int width, int height, gpointer user_data)
{
  double scale = MIN (1, MIN ((double) MAX_WIDTH / width, (double) MAX_HEIGHT / height));

  if ((double) width * height > MAX_PIXELS)
    gdk_pixbuf_loader_set_size (loader, 0, 0);
  else
    gdk_pixbuf_loader_set_size (loader, MAX (1, width * scale), MAX (1, height * scale));
}

GtkWidget *
sb_picture_new (const guchar *data, gsize size, const char *description)
{
  const char *type = size < 4                            ? NULL
                     : memcmp (data, "\x89PNG", 4) == 0  ? "png"
                     : memcmp (data, "\xff\xd8", 2) == 0 ? "jpeg"
                                                         : NULL;
  g_autoptr (GdkPixbufLoader) loader =
      type != NULL ? gdk_pixbuf_loader_new_with_type (type, NULL) : NULL;
  GdkPixbuf *pixels;
  GtkWidget *picture;

  if (loader == NULL)
    return NULL;

  g_signal_connect (loader, "size-prepared", G_CALLBACK (on_size), NULL);
  if (!gdk_pixbuf_loader_write (loader, data, size, NULL) ||
      !gdk_pixbuf_loader_close (loader, NULL) ||
      (pixels = gdk_pixbuf_loader_get_pixbuf (loader)) == NULL)
    return NULL;

  picture = gtk_picture_new_for_pixbuf (pixels);
  gtk_accessible_update_property (GTK_ACCESSIBLE (picture), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  description, -1);
  gtk_picture_set_content_fit (GTK_PICTURE (picture), GTK_CONTENT_FIT_SCALE_DOWN);
  gtk_widget_set_size_request (picture, -1, MIN (gdk_pixbuf_get_height (pixels), MAX_HEIGHT / 3));
  return picture;
}
