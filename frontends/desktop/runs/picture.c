/* SPDX-License-Identifier: MIT */

#include "desktop/runs/picture.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "desktop/widgets.h"

#define MAX_WIDTH 1200
#define MAX_HEIGHT 720
#define PIXEL_BYTES 4

G_DECLARE_FINAL_TYPE (SbPicture, sb_picture, SB, PICTURE, AdwBin)

struct _SbPicture
{
  AdwBin parent_instance;
  char *description;
  int fd; /* until its turn */
  guint call;
};

G_DEFINE_FINAL_TYPE (SbPicture, sb_picture, ADW_TYPE_BIN)

/* Each takes a sandbox, so only the first is being decoded. */
static GQueue waiting;

static void decode_first (void);

static void
leave_queue (SbPicture *self)
{
  gboolean was_first = g_queue_peek_head (&waiting) == self;

  g_queue_remove (&waiting, self);
  if (was_first)
    decode_first ();
}

static void
show_problem (SbPicture *self, const char *details)
{
  g_autofree char *text = g_strdup_printf (_ ("“%s” cannot be shown."), self->description);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 6);

  gtk_box_append (GTK_BOX (box), sb_label_new (text, "dim-label"));
  gtk_box_append (GTK_BOX (box), sb_details_new (details));
  adw_bin_set_child (ADW_BIN (self), box);
}

static void
on_failed (gpointer owner, const GError *error)
{
  show_problem (owner, g_error_matches (error, SB_ERROR, SB_ERROR_NOT_FOUND)
                           ? _ ("Pictures need the image plugin, which is not installed.")
                           : error->message);
  leave_queue (owner);
}

/* The picture may have taken its decoder over, so no size is believed. */
static GdkTexture *
read_pixels (SbJson result)
{
  gint64 width = sb_json_to_int (sb_json_get (result, "width"), 0);
  gint64 height = sb_json_to_int (sb_json_get (result, "height"), 0);
  g_autofree char *base64 = sb_json_get_string (result, "rgba");
  g_autoptr (GBytes) bytes = NULL;
  guchar *pixels;
  gsize size;

  if (base64 == NULL || width < 1 || width > MAX_WIDTH || height < 1 || height > MAX_HEIGHT)
    return NULL;

  pixels = g_base64_decode (base64, &size);
  bytes = g_bytes_new_take (pixels, size);
  if (size != (gsize) (width * height * PIXEL_BYTES))
    return NULL;

  return gdk_memory_texture_new ((int) width, (int) height, GDK_MEMORY_R8G8B8A8, bytes,
                                 width * PIXEL_BYTES);
}

static void
show_texture (SbPicture *self, GdkTexture *texture)
{
  GtkWidget *picture = gtk_picture_new_for_paintable (GDK_PAINTABLE (texture));

  gtk_accessible_update_property (GTK_ACCESSIBLE (picture), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  self->description, -1);
  gtk_picture_set_content_fit (GTK_PICTURE (picture), GTK_CONTENT_FIT_SCALE_DOWN);
  gtk_widget_set_size_request (picture, -1, MIN (gdk_texture_get_height (texture), MAX_HEIGHT / 3));
  adw_bin_set_child (ADW_BIN (self), picture);
}

static void
on_decoded (gpointer owner, SbJson result)
{
  g_autoptr (GdkTexture) texture = read_pixels (result);

  if (texture != NULL)
    show_texture (owner, texture);
  else
    show_problem (owner, _ ("The plugin’s pixels are of the wrong size."));
  leave_queue (owner);
}

static char *
write_request (void)
{
  GString *params = sb_json_new ('{');

  sb_json_add_string (params, "role", "preview");
  sb_json_open (params, "options", '{');
  sb_json_add_int (params, "width", MAX_WIDTH);
  sb_json_add_int (params, "height", MAX_HEIGHT);
  sb_json_close (params, '}');
  return sb_json_end (params);
}

static void
decode_first (void)
{
  SbPicture *self = g_queue_peek_head (&waiting);

  if (self != NULL)
    self->call = sb_call_with_fd (self, "plugins.call-role", write_request (),
                                  g_steal_fd (&self->fd), (SbHandlers){ on_decoded, on_failed });
}

static void
sb_picture_dispose (GObject *object)
{
  sb_call_withdraw (SB_PICTURE (object)->call);
  leave_queue (SB_PICTURE (object));
  G_OBJECT_CLASS (sb_picture_parent_class)->dispose (object);
}

static void
sb_picture_finalize (GObject *object)
{
  sb_clear_fd (&SB_PICTURE (object)->fd);
  g_free (SB_PICTURE (object)->description);
  G_OBJECT_CLASS (sb_picture_parent_class)->finalize (object);
}

static void
sb_picture_init (SbPicture *self)
{
  adw_bin_set_child (ADW_BIN (self), g_object_new (GTK_TYPE_SPINNER, "spinning", TRUE, NULL));
}

static void
sb_picture_class_init (SbPictureClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = sb_picture_dispose;
  G_OBJECT_CLASS (klass)->finalize = sb_picture_finalize;
}

GtkWidget *
sb_picture_new (int fd, const char *description)
{
  SbPicture *self = g_object_new (sb_picture_get_type (), NULL);

  self->fd = fd;
  self->description = g_strdup (description);
  g_queue_push_tail (&waiting, self);
  if (waiting.length == 1)
    decode_first ();
  return GTK_WIDGET (self);
}

GtkWidget *
sb_picture_new_for_base64 (const char *base64, const char *description)
{
  gsize size;
  g_autofree guchar *bytes = g_base64_decode (base64, &size);
  int fd = memfd_create ("picture", MFD_CLOEXEC);

  /* The daemon refuses a call without a descriptor, and that is shown. */
  if (pwrite (fd, bytes, size, 0) != (gssize) size)
    sb_clear_fd (&fd);
  return sb_picture_new (fd, description);
}

gboolean
sb_is_named_as_picture (const char *path)
{
  return g_regex_match_simple ("\\.(png|jpe?g|webp|gif|avif|heic|tiff?)$", path, G_REGEX_CASELESS,
                               0);
}

int
sb_open_regular_file (const char *path)
{
  g_autofd int fd = path != NULL ? open (path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
  struct stat status;

  return fd >= 0 && fstat (fd, &status) == 0 && S_ISREG (status.st_mode) ? g_steal_fd (&fd) : -1;
}
