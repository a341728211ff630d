/* SPDX-License-Identifier: MIT */

/* Each column has a sorted list of the stretches of rows that are marked. No two of them touch. */

#include "document/workbook/editor.h"

typedef struct
{
  guint top, bottom;
} Stretch;

/* The first stretch that ends at @row or later. */
static guint
seek (const GArray *stretches, guint row)
{
  guint low = 0, high = stretches->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (stretches, Stretch, middle).bottom < row)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}

static gboolean
add (GArray *stretches, Stretch new)
{
  const Stretch *all = (const Stretch *) stretches->data;
  guint first = seek (stretches, new.top - 1), end = first;

  if (first < stretches->len && all[first].top <= new.top &&all[first].bottom >= new.bottom)
    return FALSE;

  for (; end < stretches->len && all[end].top <= new.bottom + 1; end++)
    new = (Stretch){ MIN (new.top, all[end].top), MAX (new.bottom, all[end].bottom) };
  if (end > first)
    g_array_remove_range (stretches, first, end - first);
  g_array_insert_val (stretches, first, new);
  return TRUE;
}

gboolean
sb_tab_mark (SbTab *tab, SbArea area)
{
  gboolean is_new = FALSE;

  while (tab->marks->len <= area.right)
    g_ptr_array_add (tab->marks, g_array_new (FALSE, FALSE, sizeof (Stretch)));
  for (guint column = area.left; column <= area.right && area.top <= area.bottom; column++)
    is_new |= add (tab->marks->pdata[column], (Stretch){ area.top, area.bottom });
  return is_new;
}

gboolean
sb_tab_visit_marks (const SbTab *tab, SbArea area, SbMarkFunc *each, gpointer user_data)
{
  for (guint column = area.left; column <= area.right && column < tab->marks->len; column++)
    {
      const GArray *stretches = tab->marks->pdata[column];
      const Stretch *all = (const Stretch *) stretches->data;

      for (guint i = seek (stretches, area.top); i < stretches->len && all[i].top <= area.bottom;
           i++)
        if (!each (all[i].top, all[i].bottom, user_data))
          return FALSE;
    }

  return TRUE;
}

static gboolean
stop (guint top, guint bottom, gpointer unused)
{
  return FALSE;
}

gboolean
sb_tab_is_marked (const SbTab *tab, SbArea area)
{
  return !sb_tab_visit_marks (tab, area, stop, NULL);
}
