/* SPDX-License-Identifier: MIT */

#include "document/office/flow.h"

#include "base/bounds.h"
#include "document/model/views.h"

#define MAX_TEXT_MB 64

/* Markdown makes a second tree of about the same size. */
#define MAX_PLAIN_BLOCKS 1500000
#define MAX_BLOCKS 750000

SbFlow *
sb_flow_new (SbDocument *document, SbPackage *package, SbElementReader *read_other, gpointer state)
{
  SbDocument *spare = sb_document_new (document->source, document->purpose);
  SbFlow flow = {
    .document = document,
    .package = package,
    .state = state,
    .is_plain = document->purpose < SB_FOR_MARKDOWN,
    .elements = g_hash_table_new (g_str_hash, g_str_equal),
    .read_other = read_other,
    .spare = spare,
    .headers = sb_block_add (spare->body, SB_BLOCK_BODY),
    .notes = sb_block_add (spare->body, SB_BLOCK_BODY),
    .footers = sb_block_add (spare->body, SB_BLOCK_BODY),
    .idle_cells = g_ptr_array_new (),
    .margins = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .claimed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
  };

  document->body->is_compact = TRUE;
  return g_memdup2 (&flow, sizeof flow);
}

void
sb_flow_free (SbFlow *flow)
{
  g_clear_error (&flow->error);
  g_hash_table_unref (flow->elements);
  sb_document_free (flow->spare);
  g_ptr_array_unref (flow->idle_cells);
  g_hash_table_unref (flow->margins);
  g_hash_table_unref (flow->claimed);
  g_free (flow);
}

void
sb_flow_add_elements (SbFlow *flow, const SbElement *elements)
{
  for (; elements->name != NULL; elements++)
    g_hash_table_insert (flow->elements, (gpointer) elements->name, (gpointer) elements);
}

SbBlock *
sb_flow_add_page (SbFlow *flow, guint number)
{
  SbBlock *page = sb_document_add_page (flow->document, number);

  page->is_compact = TRUE;
  flow->page = number;
  g_hash_table_remove_all (flow->claimed);
  sb_flow_charge (flow, 0, 1);
  return page;
}

/* With an empty line between the two. */
static void
move_children (SbBlock *to, SbBlock *from)
{
  if (from->children->len > 0)
    sb_block_child (from, 0)->is_spaced = TRUE;
  g_ptr_array_extend (to->children, from->children, NULL, NULL);
  g_ptr_array_set_size (from->children, 0);
}

gboolean
sb_flow_finish (SbFlow *flow, GError **error)
{
  SbBlock *body = flow->document->body;

  if (flow->error != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&flow->error));
      return FALSE;
    }

  if (flow->headers->children->len > 0)
    {
      move_children (flow->headers, body);
      move_children (body, flow->headers);
    }

  /* ODF allows footnotes on slides, though no program makes them. */
  if (flow->page > 0)
    body = sb_block_child (body, body->children->len - 1);
  move_children (body, flow->notes);
  move_children (body, flow->footers);
  return TRUE;
}

gboolean
sb_flow_charge (SbFlow *flow, gsize n_bytes, gsize n_blocks)
{
  int max_blocks = flow->is_plain ? MAX_PLAIN_BLOCKS : MAX_BLOCKS;

  flow->n_bytes += n_bytes;
  flow->n_blocks += n_blocks;
  if (flow->error != NULL)
    return FALSE;

  if (flow->n_bytes > MAX_TEXT_MB * SB_MIB)
    return sb_fail (&flow->error, SB_ERROR_TOO_LARGE, "%s has over %d MB of text. Split it.",
                    flow->document->source->path, MAX_TEXT_MB);
  if (flow->n_blocks > (gsize) max_blocks)
    return sb_fail (&flow->error, SB_ERROR_TOO_LARGE,
                    "%s has over %d paragraphs and cells. Split it.", flow->document->source->path,
                    max_blocks);

  return TRUE;
}

static void
charge_block (SbFlow *flow, const SbBlock *block)
{
  sb_flow_charge (flow, block->text != NULL ? block->text->len : 0, 1);
  for (guint i = 0; block->children != NULL && i < block->children->len; i++)
    charge_block (flow, sb_block_child (block, i));
}

void
sb_flow_charge_last (SbFlow *flow, const SbBlock *parent)
{
  charge_block (flow, sb_block_child (parent, parent->children->len - 1));
}

gboolean
sb_flow_claim (SbFlow *flow, const char *part)
{
  return g_hash_table_add (flow->claimed, g_ascii_strdown (part, -1));
}

void
sb_flow_omit (SbFlow *flow, const char *what)
{
  sb_report_omit (flow->document->report, flow->page, what);
}

void
sb_flow_omit_unknown (SbFlow *flow, const SbNode *element)
{
  g_autofree char *what = g_strconcat ("unknown element ", element->name, NULL);

  sb_flow_omit (flow, what);
}

void
sb_flow_omit_hidden (SbFlow *flow)
{
  sb_flow_omit (flow, "hidden text");
}

void
sb_flow_note_tracked_change (SbFlow *flow)
{
  if (!flow->has_changes)
    sb_report_remark (flow->document->report, "Tracked changes were read as accepted.");
  flow->has_changes = TRUE;
}

SbBlock *
sb_flow_add_footnote (SbFlow *flow)
{
  g_autofree char *marker = g_strdup_printf ("%u", flow->notes->children->len + 1);

  sb_flow_charge (flow, 0, 1);
  return sb_document_add_note (flow->document, flow->notes, SB_NOTE_FOOTNOTE, marker);
}

SbBlock *
sb_flow_start_margin (SbFlow *flow, gboolean is_header)
{
  sb_flow_charge (flow, 0, 1);
  return sb_document_add_note (flow->document, is_header ? flow->headers : flow->footers,
                               SB_NOTE_MARGIN, NULL);
}

static char *
dup_last_text (const SbBlock *parent)
{
  return g_strstrip (sb_view_text (sb_block_child (parent, parent->children->len - 1), NULL));
}

static void
drop_last (SbFlow *flow, SbBlock *parent)
{
  g_ptr_array_add (flow->spare->body->children,
                   g_ptr_array_steal_index (parent->children, parent->children->len - 1));
}

void
sb_flow_end_margin (SbFlow *flow, gboolean is_header)
{
  SbBlock *margins = is_header ? flow->headers : flow->footers;
  g_autofree char *text = dup_last_text (margins);

  if (*text == '\0' || !g_hash_table_add (flow->margins, g_steal_pointer (&text)))
    drop_last (flow, margins);
}

void
sb_flow_drop_if_empty (SbFlow *flow, SbBlock *parent)
{
  g_autofree char *text = dup_last_text (parent);

  if (*text == '\0')
    drop_last (flow, parent);
}

SbBlock *
sb_flow_borrow_cell (SbFlow *flow)
{
  return flow->idle_cells->len > 0
             ? g_ptr_array_steal_index (flow->idle_cells, flow->idle_cells->len - 1)
             : sb_block_add (flow->spare->body, SB_BLOCK_CELL);
}

void
sb_flow_return_cell (SbFlow *flow, SbBlock *cell)
{
  g_string_truncate (cell->text, 0);
  g_array_set_size (cell->spans, 0);
  g_ptr_array_add (flow->idle_cells, cell);
}
