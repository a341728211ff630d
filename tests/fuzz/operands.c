/* SPDX-License-Identifier: MIT */

#include "operands.h"

#include "fuzz.h"

#define MAX_TRIES 1000
#define MAX_COPIED_LINES 8

/* Returns where a number starts, or 0. An embedded font's bytes seldom look like one. */
static gsize
pick_number (const GString *text, GRand *random, gsize *length)
{
  for (int i = 0; i < MAX_TRIES && text->len > 1; i++)
    {
      gsize start = 1 + g_rand_int (random) % (text->len - 1);

      *length = strspn (text->str + start, "-.0123456789");
      if (*length > 0 && strspn (text->str + start - 1, " \n[") > 0 &&
          strspn (text->str + start + *length, " \n]") > 0)
        return start;
    }

  return *length = 0;
}

static char *
make_number (const GString *text, double old, GRand *random)
{
  static const double edges[] = { 0, 1, -1, 1e-6, 0.01, 90, 65536, G_MAXINT, G_MININT, 1e19, 1e40 };
  gsize length;
  double value;

  switch (g_rand_int_range (random, 0, 4))
    {
    case 0:
      value = edges[g_rand_int (random) % G_N_ELEMENTS (edges)];
      break;
    case 1:
      value = g_ascii_strtod (text->str + pick_number (text, random, &length), NULL);
      break;
    case 2:
      value = old + g_rand_int_range (random, -20, 21);
      break;
    default:
      value = old * g_rand_int_range (random, -4, 9) / 4;
    }

  return g_strdup_printf ("%.*f", ABS (value) <= G_MAXINT && value == (int) value ? 0 : 6, value);
}

/* Returns the start of a line with a number. */
static gsize
pick_lines (const GString *text, GRand *random, int n_lines, gsize *length)
{
  const char *before = memrchr (text->str, '\n', pick_number (text, random, length));
  const char *start = before != NULL ? before + 1 : text->str, *end = start;

  for (const char *next; n_lines > 0 && (next = strchr (end, '\n')) != NULL; n_lines--)
    end = next + 1;

  *length = end - start;
  return start - text->str;
}

/* Replaces a number, removes a line, or copies some to another place. */
static void
change (GString *text, GRand *random)
{
  int kind = g_rand_int_range (random, 0, 5);
  g_autofree char *fresh = NULL;
  gsize length, start;

  if (kind < 3)
    {
      start = pick_number (text, random, &length);
      fresh = make_number (text, g_ascii_strtod (text->str + start, NULL), random);
    }
  else if (kind == 3)
    start = pick_lines (text, random, 1, &length);
  else
    {
      start = pick_lines (text, random, g_rand_int_range (random, 1, MAX_COPIED_LINES), &length);
      fresh = g_strndup (text->str + start, length);
      start = pick_lines (text, random, 0, &length);
    }

  g_string_erase (text, (gssize) start, (gssize) length);
  if (fresh != NULL)
    g_string_insert (text, (gssize) start, fresh);
}

gsize
sb_operands_mutate (guint8 *data, gsize size, gsize max_size, guint seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  g_autoptr (GString) text = g_string_new_len ((const char *) data, (gssize) size);

  for (int count = g_rand_int_range (random, 1, 5); count > 0; count--)
    change (text, random);
  if (text->len > max_size || seed % 4 == 0)
    return LLVMFuzzerMutate (data, size, max_size);

  memcpy (data, text->str, text->len);
  return text->len;
}
