/* SPDX-License-Identifier: MIT */

/* How each kind of block looks on a page. */

#include "document/markup/pdf.h"
#include "document/markup/write.h"

#define BLOCK_GAP 8.0
#define ITEM_GAP 2.0
#define INDENT 20.0
#define CODE_PAD 7.0
#define BAR_WIDTH 2.5

/* Shorter code is not split between pages. */
#define WHOLE_CODE_LINES 12

/* What a quote or an item draws to the left of its content. */
typedef struct
{
  double x;
  SbMark marker; /* an item's, until its first line takes it */
  gboolean is_bar, has_begun;
} Margin;

typedef struct
{
  SbSetter setter;
  SbPager *pager;
  double x, right;
  double gap;         /* owed above the next strip */
  double spacing;     /* between blocks here */
  gboolean is_headed; /* nothing has followed the last heading */
  guint list_depth;
  GArray *margins;
  SbFace face;
  const SbBlock *misfit; /* a table that has too many columns */
} Flow;

/* Holds a block's latest line back, since the last is treated differently. */
typedef struct
{
  Flow *flow;
  SbStrip *held;
  gboolean keeps_all, is_tinted;
} Lines;

static void set_blocks (Flow *flow, const SbBlock *parent);

static double
find_baseline (const SbStrip *strip)
{
  for (guint i = 0; i < strip->marks->len; i++)
    if (g_array_index (strip->marks, SbMark, i).kind == SB_MARK_LINE)
      return MIN (g_array_index (strip->marks, SbMark, i).y, 2 * SB_BODY_SIZE);

  return SB_BODY_SIZE;
}

static void
emit (SbStrip *strip, gpointer user_data)
{
  Flow *flow = user_data;

  strip->gap = flow->gap;
  flow->gap = 0;
  flow->is_headed = FALSE;
  sb_strip_shift (strip, flow->x, 0);

  for (guint i = 0; i < flow->margins->len; i++)
    {
      Margin *margin = &g_array_index (flow->margins, Margin, i);
      double reach = margin->has_begun ? strip->gap + SB_HAIRLINE : 0;

      if (margin->is_bar)
        sb_strip_fill (strip, margin->x, -reach, BAR_WIDTH, strip->height + reach, SB_INK_RULE);
      else if (!margin->has_begun)
        {
          /* First, so that text is copied in the order in which it is read. */
          margin->marker.y = find_baseline (strip);
          g_array_prepend_val (strip->marks, margin->marker);
        }
      margin->has_begun = TRUE;
    }

  sb_pager_add (flow->pager, strip);
}

static void
ask_gap (Flow *flow, double gap)
{
  flow->gap = MAX (flow->gap, gap);
}

static void
release_line (Lines *lines)
{
  Flow *flow = lines->flow;

  /* The tint overlaps the next line's, or viewers show a seam. */
  if (lines->is_tinted)
    {
      sb_strip_shift (lines->held, CODE_PAD, 0);
      sb_strip_fill (lines->held, 0, 0, flow->right - flow->x, lines->held->height + 1,
                     SB_INK_TINT);
    }
  emit (g_steal_pointer (&lines->held), flow);
}

static void
hold_line (SbStrip *strip, gpointer user_data)
{
  Lines *lines = user_data;

  if (lines->held != NULL)
    {
      lines->held->keeps |= lines->keeps_all;
      release_line (lines);
    }
  else if (lines->is_tinted)
    {
      sb_strip_shift (strip, 0, CODE_PAD);
      strip->height += CODE_PAD;
    }
  lines->held = strip;
}

static void
break_lines (Lines *lines, const SbBlock *block, const SbFace *face)
{
  Flow *flow = lines->flow;

  sb_setter_break_lines (&flow->setter, block, face,
                         flow->right - flow->x - (lines->is_tinted ? 2 * CODE_PAD : 0), hold_line,
                         lines);
}

static void
set_paragraph (Flow *flow, const SbBlock *block, const SbFace *face)
{
  Lines lines = { flow };

  break_lines (&lines, block, face);
  lines.held->keeps =
      g_str_has_suffix (block->text->str, ":") || g_str_has_suffix (block->text->str, "：");
  release_line (&lines);
}

static void
set_heading (Flow *flow, const SbBlock *block)
{
  static const double sizes[] = { 21, 15.5, 12.5, 11, SB_BODY_SIZE, SB_BODY_SIZE };
  SbFace face = { sizes[block->number - 1], 1.35, block->number < 6 ? SB_INK : SB_INK_MUTED, TRUE };
  Lines lines = { flow, .keeps_all = TRUE };

  ask_gap (flow, face.size * (flow->is_headed ? 0.5 : 1.1));
  break_lines (&lines, block, &face);
  if (block->number == 1)
    {
      sb_strip_fill (lines.held, 0, lines.held->height + 2, flow->right - flow->x, 1, SB_INK_RULE);
      lines.held->height += 7;
    }

  lines.held->keeps = TRUE;
  release_line (&lines);
  flow->gap = 5;
  flow->is_headed = TRUE;
}

static void
set_code (Flow *flow, const SbBlock *block)
{
  Lines lines = { flow, .is_tinted = TRUE };
  guint count = 1;

  for (const char *p = block->text->str; (p = strchr (p, '\n')) != NULL; p++)
    count++;

  lines.keeps_all = count <= WHOLE_CODE_LINES;
  break_lines (&lines, block, &(SbFace){ 8.8, 1.45, SB_INK, .is_monospace = TRUE });
  lines.held->height += CODE_PAD - 1;
  release_line (&lines);
}

/* Indents stop where they would leave too little for the text. */
static void
set_indented (Flow *flow, const SbBlock *block, Margin margin, double indent)
{
  double outer = flow->x;

  flow->x = MIN (outer + indent, 0.6 * flow->right);
  margin.x = outer;
  margin.marker.x = flow->x - margin.marker.width - 6;
  g_array_append_val (flow->margins, margin);

  set_blocks (flow, block);
  if (!g_array_index (flow->margins, Margin, flow->margins->len - 1).has_begun)
    emit (sb_strip_new (flow->face.size * flow->face.leading), flow);

  g_array_set_size (flow->margins, flow->margins->len - 1);
  flow->x = outer;
}

static void
set_quote (Flow *flow, const SbBlock *block)
{
  guint32 outer = flow->face.color;

  flow->face.color = SB_INK_MUTED;
  set_indented (flow, block, (Margin){ .is_bar = TRUE }, 13);
  flow->face.color = outer;
}

static SbMark
make_marker (Flow *flow, const SbBlock *list, guint index)
{
  static const char *const bullets[] = { "•", "◦", "–" };
  const SbBlock *item = sb_block_child (list, index);
  g_autoptr (GString) text = g_string_new (NULL);

  if (item->marker != NULL)
    g_string_assign (text, item->marker);
  else if (list->is_ordered)
    g_string_printf (text, "%u.", list->number + index);
  if (item->is_task && text->len > 0)
    g_string_append_c (text, ' ');
  if (item->is_task)
    g_string_append (text, item->is_done ? "☑" : "☐");

  return sb_setter_label (&flow->setter, text->len > 0 ? text->str : bullets[flow->list_depth % 3],
                          &flow->face);
}

static void
set_list (Flow *flow, const SbBlock *list)
{
  double outer = flow->spacing, indent = INDENT;

  for (guint i = 0; list->is_ordered && i < list->children->len; i++)
    {
      SbMark marker = make_marker (flow, list, i);

      indent = MAX (indent, marker.width + 8);
      g_object_unref (marker.layout);
    }

  flow->spacing = sb_block_is_tight (list) ? ITEM_GAP : BLOCK_GAP * 0.75;
  for (guint i = 0; i < list->children->len; i++)
    {
      Margin margin = { .marker = make_marker (flow, list, i) };

      flow->list_depth++;
      set_indented (flow, sb_block_child (list, i), margin, indent);
      flow->list_depth--;
    }
  flow->spacing = outer;
}

static void
set_rule (Flow *flow)
{
  SbStrip *strip = sb_strip_new (BLOCK_GAP);

  sb_strip_fill (strip, 0, BLOCK_GAP / 2, flow->right - flow->x, SB_HAIRLINE, SB_INK_RULE);
  strip->keeps = TRUE;
  emit (strip, flow);
}

static void
set_block (Flow *flow, const SbBlock *block)
{
  switch (block->kind)
    {
    case SB_BLOCK_HEADING:
      set_heading (flow, block);
      return;
    case SB_BLOCK_CODE:
      set_code (flow, block);
      ask_gap (flow, BLOCK_GAP + 1);
      break;
    case SB_BLOCK_PLAIN:
      set_paragraph (flow, block, &(SbFace){ 9.5, 1.4, SB_INK, .is_monospace = TRUE });
      break;
    case SB_BLOCK_QUOTE:
      set_quote (flow, block);
      break;
    case SB_BLOCK_LIST:
      set_list (flow, block);
      break;
    case SB_BLOCK_TABLE:
      if (!sb_setter_set_table (&flow->setter, block, flow->right - flow->x, emit, flow))
        flow->misfit = block;
      ask_gap (flow, BLOCK_GAP + 3);
      break;
    case SB_BLOCK_RULE:
      set_rule (flow);
      break;
    case SB_BLOCK_PAGE_BREAK:
      sb_pager_break (flow->pager);
      break;
    default:
      set_paragraph (flow, block, &flow->face);
    }

  ask_gap (flow, flow->spacing);
}

static void
set_blocks (Flow *flow, const SbBlock *parent)
{
  for (guint i = 0; i < parent->children->len && flow->setter.missing == 0; i++)
    {
      set_block (flow, sb_block_child (parent, i));
      if (parent->kind == SB_BLOCK_BODY)
        sb_host->progress (flow->setter.document->source->job->call, i + 1, parent->children->len);
    }
}

gboolean
sb_markup_save_pdf (const SbDocument *document, const SbPaper *paper, GError **error)
{
  const char *path = document->source->path;
  g_autoptr (GArray) margins = g_array_new (FALSE, FALSE, sizeof (Margin));
  Flow flow = { .right = paper->width - 2 * paper->margin,
                .spacing = BLOCK_GAP,
                .margins = margins,
                .face = { SB_BODY_SIZE, 1.55, SB_INK } };
  cairo_status_t status;

  sb_setter_init (&flow.setter, document, paper->height - 2 * paper->margin);
  flow.pager = sb_pager_new (&flow.setter, paper);
  set_blocks (&flow, document->body);
  status = sb_pager_finish (flow.pager);
  sb_setter_clear (&flow.setter);

  if (flow.setter.missing != 0)
    return sb_fail (error, SB_ERROR_NOT_FOUND,
                    "No installed font has the character U+%04X of %s. On Debian: sudo apt install "
                    "fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji",
                    flow.setter.missing, path);
  if (flow.misfit != NULL)
    return sb_fail (
        error, SB_ERROR_TOO_LARGE,
        "%s has a table of %u columns, too many for the page. Give landscape: true or a "
        "larger paper, or split the table.",
        path, sb_block_child (flow.misfit, 0)->children->len);

  return status == CAIRO_STATUS_SUCCESS ||
         sb_fail (error, SB_ERROR_INTERNAL, "%s could not be drawn as a PDF: %s.", path,
                  cairo_status_to_string (status));
}
