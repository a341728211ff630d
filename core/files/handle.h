/* SPDX-License-Identifier: MIT */

/* A file that is open for writing. Shared by access-writing.c, which opens and closes it, and
 * access-editing.c, which changes it. */

#pragma once

#include "files/access-private.h"

struct SbHandle
{
  SbAccess *access;
  gint64 id;
  char *path;
  SbOpenFlags flags;
  int fd;
  SbStaged *staged; /* a whole file, until it has its place */
};

/* Has every handle that is open on the file @old go on in @fd, a copy of it. */
void sb_handles_redirect (SbAccess *access, const struct stat *old, int fd);
