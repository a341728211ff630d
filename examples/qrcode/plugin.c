/* SPDX-License-Identifier: MIT */

#include <png.h>
#include <qrencode.h>
#include <stdlib.h>
#include <string.h>
#include <sunaba-plugin.h>

/* The blank squares that the standard wants on each side. */
#define MARGIN 4

static const sunaba_host *host;

static bool
is_dark (const QRcode *code, int x, int y)
{
  return x >= 0 && y >= 0 && x < code->width && y < code->width &&
         (code->data[y * code->width + x] & 1);
}

static bool
write_png (sunaba_call *call, const QRcode *code, int scale, int size)
{
  png_image image = {
    .version = PNG_IMAGE_VERSION, .width = size, .height = size, .format = PNG_FORMAT_GRAY
  };
  png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX (image);
  unsigned char *pixels = malloc ((size_t) size * size);
  unsigned char *png = malloc (length);
  bool ok = pixels != NULL && png != NULL;

  for (int i = 0; ok && i < size * size; i++)
    pixels[i] = is_dark (code, i % size / scale - MARGIN, i / size / scale - MARGIN) ? 0 : 255;

  ok = ok && png_image_write_to_memory (&image, png, &length, 0, pixels, 0, NULL);
  if (ok)
    host->write_output (host->create_output (call, "qrcode.png"), png, length, -1);

  free (pixels);
  free (png);
  return ok;
}

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *options)
{
  const char *levels = "LMQH";
  QRecLevel level = strchr (levels, host->get_string (call, "level")[0]) - levels;
  QRcode *code = QRcode_encodeString (host->get_string (call, "text"), 0, level, QR_MODE_8, 1);
  int scale = (int) host->get_number (call, "scale", 0);
  int size = code != NULL ? (code->width + 2 * MARGIN) * scale : 0;

  (void) method;
  (void) options;

  if (code == NULL)
    host->fail (
        call, &(sunaba_error){ "too_large",
                               "The text does not fit in a QR code. Shorten it, or lower level." });
  else if (!write_png (call, code, scale, size))
    host->fail (call, &(sunaba_error){ "memory_limit", "The picture is too large. Lower scale." });
  else
    {
      host->set_number (call, "size", size);
      host->set_number (call, "version", code->version);
      host->complete (call, NULL);
    }

  QRcode_free (code);
}

static bool
init (const sunaba_host *given, sunaba_context *context)
{
  (void) context;

  host = given;
  return true;
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .minor = 1,
  .init = init,
  .invoke = invoke,
};
