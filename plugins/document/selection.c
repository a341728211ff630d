/* SPDX-License-Identifier: MIT */

#include "document/selection.h"

#define MAX_SELECTED 1000000

GArray *
sb_select_pages (const SbSource *source, guint count, GError **error)
{
  return sb_select_ranges (
      source, source->depth == 0 ? sb_json_get (source->job->options, "pages") : SB_JSON_NONE,
      count, error);
}

GArray *
sb_select_ranges (const SbSource *source, SbJson ranges, guint count, GError **error)
{
  g_autoptr (GArray) numbers = g_array_new (FALSE, FALSE, sizeof (guint));
  SbJson range, from, to;

  if (ranges.text == NULL && count > 0)
    ranges = sb_json_of ("[[1,null]]");

  for (SbJsonIter iter = sb_json_iter (ranges); sb_json_next (&iter, NULL, &range);)
    {
      SbJsonIter ends = sb_json_iter (range);
      guint first, last;

      sb_json_next (&ends, NULL, &from);
      sb_json_next (&ends, NULL, &to);
      first = sb_json_to_int (from, 1);
      last = sb_json_to_int (to, count);
      if (MAX (first, last) > count)
        {
          sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "%s has no page %u. Its last is %u.",
                   source->path, MAX (first, last), count);
          return NULL;
        }
      if (numbers->len + last - first >= MAX_SELECTED)
        {
          sb_fail (error, SB_ERROR_TOO_LARGE, "pages may name at most %d.", MAX_SELECTED);
          return NULL;
        }

      for (guint number = first; number <= last; number++)
        g_array_append_val (numbers, number);
    }

  return g_steal_pointer (&numbers);
}
