/* SPDX-License-Identifier: MIT */

/* The order in which a person reads a slide. The file has its shapes from back to front. */

#pragma once

#include "document/office/node.h"

typedef enum
{
  SB_RANK_TITLE,
  SB_RANK_PLACED, /* has words, and a known place */
  SB_RANK_UNPLACED,
  SB_RANK_WORDLESS, /* such as a picture, which may lie behind everything */
  SB_RANK_FOOTER,

} SbRank;

typedef struct
{
  const SbNode *node;
  SbRank rank;
  double start[2], size[2]; /* across and down, in any one unit */
} SbShape;

/* Sorts an array of SbShape. */
void sb_order_shapes (GArray *shapes);
