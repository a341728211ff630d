/* SPDX-License-Identifier: MIT */

#include "remarks.h"

#include <string.h>

static gboolean
has_lost_frames (const SbPicture *picture)
{
  return picture->delays_ms->len == 1 && picture->n_stored_frames > 1;
}

static const char *
explain_lost_frames (const SbPicture *picture)
{
  if (picture->is_sequence)
    return "the animation of an AVIF or HEIC cannot be read";
  return picture->wants_frames ? "they differ in size or kind"
                               : "only GIF, WebP and TIFF hold more";
}

static gboolean
has_field (const SbPicture *picture, const char *field)
{
  return vips_image_get_typeof (picture->header, field) != 0;
}

static void
remark_on_metadata (SbPicture *picture, const SbFormat *format)
{
  gboolean is_gif = format->id == SB_FORMAT_GIF, is_tiff = format->id == SB_FORMAT_TIFF;
  gboolean holds_exif = !is_gif && !is_tiff;
  gboolean holds_iptc = format->id == SB_FORMAT_JPEG || is_tiff;
  const char *lost[4] = { NULL };
  g_autofree char *list = NULL;
  gsize n_lost = 0;

  if (!holds_exif && has_field (picture, VIPS_META_EXIF_NAME))
    lost[n_lost++] = is_gif ? "EXIF" : "EXIF (but for the capture date)";
  if (is_gif && has_field (picture, VIPS_META_XMP_NAME))
    lost[n_lost++] = "XMP";
  if (!holds_iptc && has_field (picture, VIPS_META_IPTC_NAME))
    lost[n_lost++] = "IPTC";

  list = g_strjoinv (", ", (char **) lost);
  if (n_lost > 0)
    g_string_append_printf (picture->remarks, "Metadata not kept in %s: %s. JPEG keeps it. ",
                            format->name, list);
  if (picture->format->id == SB_FORMAT_TIFF)
    g_string_append (picture->remarks, "Any EXIF in a TIFF cannot be read, and is not kept. ");
}

void
sb_remark_on_input (SbPicture *picture, const SbFormat *format, SbJson options)
{
  /* Nobody expects more than 8 bits of the others. */
  gboolean could_be_deep = format->id == SB_FORMAT_PNG || format->id == SB_FORMAT_TIFF ||
                           format->id == SB_FORMAT_AVIF || format->id == SB_FORMAT_HEIC;

  if (has_lost_frames (picture))
    g_string_append_printf (picture->remarks, "Kept only the first of %d frames: %s. ",
                            picture->n_stored_frames, explain_lost_frames (picture));

  if (sb_nclx_is_hdr (&picture->nclx))
    g_string_append (picture->remarks, "HDR was tone-mapped to sRGB. ");
  else if (could_be_deep && vips_format_sizeof (picture->header->BandFmt) > 1)
    g_string_append (picture->remarks, "The result has 8 bits a channel, and the input had more. ");

  if (sb_option_is_true (options, "keepMetadata"))
    remark_on_metadata (picture, format);
}

void
sb_remark_on_other_input (SbPicture *picture, const SbPicture *input)
{
  g_autofree char *remark = NULL;

  if (!has_lost_frames (input) || g_str_equal (picture->path, input->path))
    return;

  remark = g_strdup_printf ("Used only the first of %d frames of %s: %s. ", input->n_stored_frames,
                            input->path, explain_lost_frames (input));
  if (strstr (picture->remarks->str, remark) == NULL)
    g_string_append (picture->remarks, remark);
}
