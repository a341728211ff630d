/* SPDX-License-Identifier: MIT */

/* The numbers in a file's headers, which need not be aligned. */

#pragma once

#include <glib.h>

static inline guint32
sb_read_big_endian (const guchar *bytes, gsize n_bytes)
{
  guint32 number = 0;

  for (gsize i = 0; i < n_bytes; i++)
    number = number << 8 | bytes[i];
  return number;
}

static inline guint32
sb_read_little_endian (const guchar *bytes, gsize n_bytes)
{
  guint32 number = 0;

  while (n_bytes > 0)
    number = number << 8 | bytes[--n_bytes];
  return number;
}
