/* SPDX-License-Identifier: MIT */

/* Opens an input of a call. It is apart from decode.c, which a module without calls can link. */

#include "base/cleanup.h"
#include "common/picture/picture.h"

SbPicture *
sb_picture_open (SbJob *job, const char *path, gboolean wants_frames, GError **error)
{
  g_autofd int fd = sb_job_open (job, path, error);
  g_autoptr (SbStream) source = NULL;
  g_autoptr (SbPicture) picture = NULL;

  if (fd < 0)
    return NULL;
  if ((source = vips_source_new_from_descriptor (fd)) == NULL)
    {
      sb_fail_errno (error, "Cannot read %s", path);
      return NULL;
    }

  picture = sb_picture_new (source, path, 0, error);
  if (picture == NULL || (wants_frames && !sb_picture_want_frames (picture, error)))
    return NULL;
  return g_steal_pointer (&picture);
}
