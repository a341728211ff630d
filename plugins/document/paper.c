/* SPDX-License-Identifier: MIT */

#include "document/paper.h"

/* The B sizes are Japan's. */
static const struct
{
  const char *name;
  SbPaperSize size;
} papers[] = {
  { "A4", { 210, 297, 22 } },        { "A3", { 297, 420, 25 } }, { "A5", { 148, 210, 16 } },
  { "B4", { 257, 364, 25 } },        { "B5", { 182, 257, 19 } }, { "Letter", { 215.9, 279.4, 22 } },
  { "Legal", { 215.9, 355.6, 22 } },
};

SbPaperSize
sb_get_paper_size (const SbJob *job, gboolean is_wide)
{
  gsize i = G_N_ELEMENTS (papers) - 1;
  SbPaperSize size;

  while (i > 0 && !sb_json_equals (sb_json_get (job->options, "paper"), papers[i].name))
    i--;

  size = papers[i].size;
  return sb_host->get_number (job->call, "landscape", is_wide) != 0
             ? (SbPaperSize){ size.height_mm, size.width_mm, size.margin_mm }
             : size;
}
