/* SPDX-License-Identifier: MIT */

#include "document/layout/print.h"

/* Rules this close are one, and a gap this short is a joint or a dash. */
#define SAME_RULE 1.6F
#define JOINT 3
#define MIN_RULE 4

/* More are a map or a hatching. The limit also bounds the work of crossing them. */
#define MAX_RULES 2000

SbPrint *
sb_print_new (void)
{
  SbPrint *print = g_new (SbPrint, 1);

  *print = (SbPrint){
    .words = g_array_new (FALSE, FALSE, sizeof (SbWord)),
    .across = g_array_new (FALSE, FALSE, sizeof (SbRule)),
    .down = g_array_new (FALSE, FALSE, sizeof (SbRule)),
    .curves = g_array_new (FALSE, FALSE, sizeof (SbArea)),
    .dots = g_array_new (FALSE, FALSE, sizeof (SbRule)),
    .zones = g_array_new (FALSE, FALSE, sizeof (SbZone)),
    .comments = g_array_new (FALSE, FALSE, sizeof (SbComment)),
    .omitted = g_ptr_array_new (),
    .strings = g_string_chunk_new (1024),
  };
  return print;
}

void
sb_print_free (SbPrint *print)
{
  g_array_unref (print->words);
  g_array_unref (print->across);
  g_array_unref (print->down);
  g_array_unref (print->curves);
  g_array_unref (print->dots);
  g_array_unref (print->zones);
  g_array_unref (print->comments);
  g_ptr_array_unref (print->omitted);
  g_string_chunk_free (print->strings);
  g_free (print);
}

SbWord *
sb_print_add_word (SbPrint *print, SbArea area, const char *text, gssize length)
{
  SbWord word = { area, g_string_chunk_insert_len (print->strings, text, length) };

  g_array_append_val (print->words, word);
  return &g_array_index (print->words, SbWord, print->words->len - 1);
}

gboolean
sb_print_has_doubts (const SbPrint *print)
{
  for (guint i = 0; i < print->words->len; i++)
    if (g_array_index (print->words, SbWord, i).style & SB_STYLE_DOUBTFUL)
      return TRUE;

  return FALSE;
}

void
sb_print_add_rule (SbPrint *print, SbArea area)
{
  if (sb_area_width (area) >= sb_area_height (area))
    g_array_append_val (print->across, ((SbRule){ sb_area_y (area), area.left, area.right }));
  else
    g_array_append_val (print->down, ((SbRule){ sb_area_x (area), area.top, area.bottom }));
}

SbArea
sb_area_turn (SbArea area, int turns)
{
  for (int i = 0; i < turns; i++)
    area = (SbArea){ area.top, -area.right, area.bottom, -area.left };
  return area;
}

static void
turn_rules (SbPrint *print)
{
  GArray *across = print->down, *down = print->across;

  for (guint i = 0; i < across->len; i++)
    g_array_index (across, SbRule, i).at *= -1;
  for (guint i = 0; i < down->len; i++)
    {
      SbRule *rule = &g_array_index (down, SbRule, i);

      *rule = (SbRule){ rule->at, -rule->to, -rule->from };
    }

  print->across = across;
  print->down = down;
}

/* Each element of @array starts with its area. */
static void
turn_areas (GArray *array, int turns)
{
  for (gsize i = 0; i < array->len; i++)
    {
      SbArea *area = (SbArea *) (array->data + i * g_array_get_element_size (array));

      *area = sb_area_turn (*area, turns);
    }
}

void
sb_print_turn (SbPrint *print, int turns)
{
  for (int i = 0; i < turns; i++)
    turn_rules (print);
  turn_areas (print->words, turns);
  turn_areas (print->curves, turns);
  turn_areas (print->zones, turns);
  if (turns > 0)
    g_array_set_size (print->dots, 0);
}

static void
scale_rules (GArray *rules, float factor)
{
  for (guint i = 0; i < rules->len; i++)
    {
      SbRule *rule = &g_array_index (rules, SbRule, i);

      *rule = (SbRule){ rule->at * factor, rule->from * factor, rule->to * factor };
    }
}

void
sb_print_scale (SbPrint *print, float factor)
{
  scale_rules (print->across, factor);
  scale_rules (print->down, factor);
  for (guint i = 0; i < print->words->len; i++)
    {
      SbArea *area = &g_array_index (print->words, SbWord, i).area;

      *area = (SbArea){ area->left * factor, area->top * factor, area->right * factor,
                        area->bottom * factor };
    }
}

int
sb_compare_floats (gconstpointer a, gconstpointer b)
{
  return sb_order (*(const float *) a, *(const float *) b);
}

static int
compare_rules (gconstpointer a, gconstpointer b)
{
  const SbRule *first = a, *second = b;

  return first->at != second->at ? sb_order (first->at, second->at)
                                 : sb_order (first->from, second->from);
}

static void
join_rules (GArray *array)
{
  SbRule *rules = (SbRule *) array->data;
  guint count = 0;

  g_array_sort (array, compare_rules);
  for (guint i = 1; i < array->len; i++)
    if (rules[i].at - rules[i - 1].at <= SAME_RULE)
      rules[i].at = rules[i - 1].at;

  g_array_sort (array, compare_rules);
  for (guint i = 0; i < array->len;)
    {
      SbRule rule = rules[i++];

      for (; i < array->len && rules[i].at == rule.at && rules[i].from <= rule.to + JOINT; i++)
        rule.to = MAX (rule.to, rules[i].to);
      if (rule.to - rule.from >= MIN_RULE)
        rules[count++] = rule;
    }

  g_array_set_size (array, count <= MAX_RULES ? count : 0);
}

void
sb_print_join_rules (SbPrint *print)
{
  join_rules (print->across);
  join_rules (print->down);
  g_array_sort (print->dots, compare_rules);
  if (print->dots->len > MAX_RULES)
    g_array_set_size (print->dots, 0);
}

guint
sb_rules_seek (const GArray *rules, float at)
{
  guint low = 0, high = rules->len;

  while (low < high)
    {
      guint middle = (low + high) / 2;

      if (g_array_index (rules, SbRule, middle).at < at)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}

const SbRule *
sb_rules_find (const GArray *rules, float low, float high, float point)
{
  for (guint i = sb_rules_seek (rules, low); i < rules->len; i++)
    {
      const SbRule *rule = &g_array_index (rules, SbRule, i);

      if (rule->at > high)
        break;
      if (rule->from <= point && point <= rule->to)
        return rule;
    }

  return NULL;
}
