/* SPDX-License-Identifier: MIT */

#include "document/layout/shading.h"

/* Word shades a cell, and then each of its lines again. The cell is among the last few. */
#define LOOK_BACK 64
#define TOUCH 0.35F

/* Where a side of a shade starts or stops. Sides that face each other have opposite signs. */
typedef struct
{
  guint colour;
  float at, along;
  int step;
} Corner;

void
sb_shading_add (GArray *shades, SbShade shade)
{
  for (guint i = shades->len; i > 0 && shades->len - i < LOOK_BACK; i--)
    {
      const SbShade *under = &g_array_index (shades, SbShade, i - 1);

      if (under->area.left > shade.area.left + 1 || under->area.right < shade.area.right - 1 ||
          under->area.top > shade.area.top + 1 || under->area.bottom < shade.area.bottom - 1)
        continue;
      if (under->colour == shade.colour)
        return;
      break;
    }

  g_array_append_val (shades, shade);
}

static int
compare_corners (gconstpointer a, gconstpointer b)
{
  const Corner *first = a, *second = b;

  if (first->colour != second->colour)
    return first->colour < second->colour ? -1 : 1;
  return first->at != second->at ? sb_order (first->at, second->at)
                                 : sb_order (first->along, second->along);
}

static void
add_sides (GArray *corners, guint colour, float near, float far, float from, float to)
{
  const Corner four[] = {
    { colour, near, from, 1 },
    { colour, near, to, -1 },
    { colour, far, from, -1 },
    { colour, far, to, 1 },
  };

  g_array_append_vals (corners, four, G_N_ELEMENTS (four));
}

/* Where two shades of one colour meet, their sides cancel out. */
static void
add_rules (GArray *array, GArray *rules)
{
  Corner *corners = (Corner *) array->data;
  int depth = 0;

  g_array_sort (array, compare_corners);
  for (guint i = 1; i < array->len; i++)
    if (corners[i].colour == corners[i - 1].colour && corners[i].at - corners[i - 1].at < TOUCH)
      corners[i].at = corners[i - 1].at;

  g_array_sort (array, compare_corners);
  for (guint i = 0; i + 1 < array->len; i++)
    if ((depth += corners[i].step) != 0 && corners[i + 1].along - corners[i].along > TOUCH)
      g_array_append_val (rules,
                          ((SbRule){ corners[i].at, corners[i].along, corners[i + 1].along }));
}

void
sb_shading_outline (const GArray *shades, SbPrint *print)
{
  g_autoptr (GArray) across = g_array_new (FALSE, FALSE, sizeof (Corner));
  g_autoptr (GArray) down = g_array_new (FALSE, FALSE, sizeof (Corner));

  for (guint i = 0; i < shades->len; i++)
    {
      const SbShade *shade = &g_array_index (shades, SbShade, i);
      SbArea area = shade->area;

      add_sides (across, shade->colour, area.top, area.bottom, area.left, area.right);
      add_sides (down, shade->colour, area.left, area.right, area.top, area.bottom);
    }

  add_rules (across, print->across);
  add_rules (down, print->down);
}
