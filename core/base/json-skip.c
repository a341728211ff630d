/* SPDX-License-Identifier: MIT */

/* Each look-up of a member passes over all the others, so this reads a block at a time. */

#include "base/json-skip.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define BLOCK_BYTES 64

/* Set in a brace, and not in a square bracket. Nothing else tells them apart. */
#define BRACE_BIT 0x20

/* A bit for each byte of a block, the lowest for the first. */
typedef guint64 Bits;

/* The bytes that equal @c once the bits of @ignored are set. */
static inline Bits
find_bytes (const char *block, char c, char ignored)
{
  Bits found = 0;

#ifdef __SSE2__
#pragma GCC unroll 4
  for (int i = 0; i < BLOCK_BYTES; i += 16)
    {
      __m128i bytes = _mm_loadu_si128 ((const void *) (block + i)) | _mm_set1_epi8 (ignored);

      found |= (Bits) _mm_movemask_epi8 (_mm_cmpeq_epi8 (bytes, _mm_set1_epi8 (c))) << i;
    }
#else
  for (int i = 0; i < BLOCK_BYTES; i += 8)
    {
      const guint64 each = 0x0101010101010101, low = each * 0x7f;
      guint64 word;

      memcpy (&word, block + i, sizeof word);
      word = (GUINT64_FROM_LE (word) | each * ignored) ^ each * c;

      /* Leaves the top bit of each byte that is zero, and gathers those in the top byte. */
      found |= (~(((word & low) + low) | word | low) * 0x0002040810204081 >> 56) << i;
    }
#endif
  return found;
}

/* From each opening quote to the byte before the closing one. @block starts outside a string. */
static inline Bits
find_strings (const char *block)
{
  Bits inside = find_bytes (block, '"', 0);

  for (Bits backslashes = find_bytes (block, '\\', 0); backslashes != 0;)
    {
      Bits first = backslashes & -backslashes;

      inside &= ~(first << 1);
      backslashes &= ~(first | first << 1);
    }

    /* Each bit becomes the parity of the quotes up to it. */
#pragma GCC unroll 6
  for (int shift = 1; shift < BLOCK_BYTES; shift *= 2)
    inside ^= inside << shift;
  return inside;
}

const char *
sb_json_skip_string (const char *p, const char *end)
{
  for (;;)
    {
      const char *run;

      p = memchr (p + 1, '"', end - p - 1);
      for (run = p; run[-1] == '\\'; run--)
        ;
      if ((p - run) % 2 == 0)
        return p + 1;
    }
}

const char *
sb_json_skip_container (const char *p, const char *end, gsize *deepest)
{
  char last[BLOCK_BYTES] = "";
  gsize depth = 0;

  while (p < end)
    {
      const char *block = end - p >= BLOCK_BYTES ? p : memcpy (last, p, end - p);
      Bits strings = find_strings (block);
      Bits opening = find_bytes (block, '{', BRACE_BIT);
      Bits brackets = (opening | find_bytes (block, '}', BRACE_BIT)) & ~strings;

      for (; brackets != 0; brackets &= brackets - 1)
        {
          int at = __builtin_ctzll (brackets);

          depth += (opening >> at & 1) * 2 - 1;
          *deepest = MAX (*deepest, depth);
          if (depth == 0)
            return p + at + 1;
        }

      if (block == last)
        break;
      p = strings >> (BLOCK_BYTES - 1) ? sb_json_skip_string (p + BLOCK_BYTES - 1, end)
                                       : p + BLOCK_BYTES;
    }

  return end;
}
