/* SPDX-License-Identifier: MIT */

/* Finds the keys in each paragraph's text, and tells its pieces what becomes of them. */

#include "document/replace/nodes.h"

/* What a change adds to the tree, roughly. */
#define NODES_PER_BREAK 4
#define NODES_PER_REVISION 30
#define BYTES_PER_NODE 16

static const SbDialect *
find_dialect (const xmlNode *node)
{
  static const SbDialect *const dialects[] = { &sb_word_dialect, &sb_drawing_dialect,
                                               &sb_odf_dialect };

  for (gsize i = 0; i < G_N_ELEMENTS (dialects); i++)
    if ((sb_dom_is_among (node, dialects[i]->paragraphs) || sb_dom_is (node, dialects[i]->table)) &&
        node->ns != NULL && xmlStrstr (node->ns->href, BAD_CAST dialects[i]->namespace_word))
      return dialects[i];

  return NULL;
}

/* Returns: the piece that @match starts in, which is not before @piece. */
static const SbPiece *
find_piece (const SbPiece *piece, const SbMatch *match)
{
  while (piece->end <= match->start)
    piece++;

  return piece;
}

static const char *
get_piece_place (const SbPieces *pieces, const SbPiece *piece)
{
  const SbDialect *dialect = pieces->dialect;
  const char *place = pieces->replacer->part->place;

  if (place == NULL && pieces->replacer->is_tracking && dialect != &sb_word_dialect)
    return "a chart or SmartArt, where Word tracks no changes";

  for (const xmlNode *node = piece->node->parent;
       place == NULL && dialect->get_place != NULL && node != NULL; node = node->parent)
    place = dialect->get_place (node);

  return place != NULL ? place : piece->place;
}

/* Returns: (nullable): why @match, which starts in @piece, must stay. */
static const char *
get_place (const SbPieces *pieces, const SbPiece *piece, const SbMatch *match)
{
  const char *place = get_piece_place (pieces, piece);

  while (place == NULL && piece->end < match->end)
    place = get_piece_place (pieces, ++piece);

  return place;
}

static gboolean
is_echo (const SbReplacer *replacer, xmlNode *node)
{
  for (; node != NULL; node = node->parent)
    if (sb_dom_is_among (node, "Choice Fallback") && xmlPreviousElementSibling (node) != NULL)
      return TRUE;

  return replacer->part->is_echo;
}

/* Returns: (nullable): what @key becomes where the walk is. */
static const char *
get_value (const SbReplacer *replacer, const SbKey *key)
{
  const char *value;

  if (replacer->list == NULL || !g_hash_table_contains (replacer->list->keys, key))
    return key->value;

  value = g_hash_table_lookup (replacer->item, key);
  return value != NULL ? value : key->value != NULL ? key->value : "";
}

static gboolean
has_value (gconstpointer key, gconstpointer replacer)
{
  return get_value (replacer, key) != NULL;
}

/* With the key "name", "{{name}}" would become "{{Ito}}". */
static gboolean
check_unbraced (const char *text, const SbMatch *match, GError **error)
{
  const char *start = text + match->start, *end = text + match->end;
  g_autofree char *whole = NULL, *excerpt = NULL, *problem = NULL;

  start -= start > text && start[-1] == ' ';
  end += *end == ' ';
  if (start - text < 2 || strncmp (start - 2, "{{", 2) != 0 || strncmp (end, "}}", 2) != 0)
    return TRUE;

  whole = g_strndup (start - 2, end - start + 4);
  excerpt = sb_excerpt (whole);
  problem = g_strdup_printf ("would leave the braces of \"%s\" around its value. A key is the "
                             "whole text to replace, so give it with its braces.",
                             excerpt);
  return sb_key_fail (match->word, error, problem);
}

static void
count_match (const SbReplacer *replacer, const SbPiece *piece, SbKey *key)
{
  /* A list's own count is of its rows. */
  if (key->value == NULL && key->owner == NULL)
    return;

  if (is_echo (replacer, piece->node))
    key->n_echoes++;
  else
    key->count++;
}

static gboolean
has_digit (const char *text)
{
  return strpbrk (text, "0123456789") != NULL;
}

static gsize
estimate_nodes (const SbReplacer *replacer, const char *value)
{
  gsize count = strlen (value) / BYTES_PER_NODE + (replacer->is_tracking ? NODES_PER_REVISION : 0);

  for (const char *p = value; *p != '\0'; p++)
    if (*p == '\n' || *p == '\t' || (p[0] == ' ' && p[1] == ' '))
      count += NODES_PER_BREAK;

  return count;
}

/* Counts the @matches, and keeps those that change the text. */
static gboolean
choose_matches (const SbPieces *pieces, GArray *matches, GError **error)
{
  SbReplacer *replacer = pieces->replacer;
  const SbPiece *piece = (const SbPiece *) pieces->pieces->data;
  guint n_kept = 0;

  for (guint i = 0; i < matches->len; i++)
    {
      SbMatch match = g_array_index (matches, SbMatch, i);
      SbKey *key = match.word;
      const char *value = get_value (replacer, key);
      const char *place = get_place (pieces, piece = find_piece (piece, &match), &match);

      if (place != NULL)
        sb_key_leave (key, place);
      else
        count_match (replacer, piece, key);
      if (place != NULL || g_str_equal (value, key->text))
        continue;

      if (!check_unbraced (pieces->text->str, &match, error) ||
          !sb_replacer_charge (replacer, estimate_nodes (replacer, value), error))
        return FALSE;
      replacer->n_figures += has_digit (key->text) || has_digit (value);
      g_array_index (matches, SbMatch, n_kept++) = match;
    }

  g_array_set_size (matches, n_kept);
  return TRUE;
}

static void
add_edit (GArray *edits, SbEditKind kind, const char *text, gsize length)
{
  if (length > 0)
    g_array_append_vals (edits, &(SbEdit){ kind, text, length }, 1);
}

/* Fills @edits for @piece, and moves *@next past the matches that end in it. Returns whether any
 * match touches it. A value goes where its key started, and so has the first character's form. */
static gboolean
list_edits (const SbPieces *pieces, const SbPiece *piece, const GArray *matches, guint *next,
            GArray *edits)
{
  const char *text = pieces->text->str;
  gsize at = piece->start;
  gboolean is_touched = FALSE;

  while (*next < matches->len && g_array_index (matches, SbMatch, *next).start < piece->end)
    {
      const SbMatch *match = &g_array_index (matches, SbMatch, *next);
      gboolean starts_here = match->start >= piece->start;
      const char *value = starts_here ? get_value (pieces->replacer, match->word) : "";
      gsize start = MAX (match->start, at);

      add_edit (edits, SB_EDIT_KEEP, text + at, start - at);
      at = MIN (match->end, piece->end);
      add_edit (edits, starts_here ? SB_EDIT_DELETE : SB_EDIT_DELETE_MORE, text + start,
                at - start);
      add_edit (edits, SB_EDIT_INSERT, value, strlen (value));
      is_touched = TRUE;
      if (match->end > piece->end)
        break;
      ++*next;
    }

  add_edit (edits, SB_EDIT_KEEP, text + at, piece->end - at);
  return is_touched;
}

static void
write_matches (const SbPieces *pieces, const GArray *matches)
{
  g_autoptr (GArray) edits = g_array_new (FALSE, FALSE, sizeof (SbEdit));
  gboolean is_written = FALSE;
  guint next = 0;

  for (guint i = 0; i < pieces->pieces->len; i++)
    {
      const SbPiece *piece = &g_array_index (pieces->pieces, SbPiece, i);

      is_written = list_edits (pieces, piece, matches, &next, g_array_set_size (edits, 0)) ||
                   (is_written && piece->is_fragile && piece->place == NULL);
      if (is_written)
        pieces->dialect->write (pieces->replacer, piece, edits);
    }
  sb_rewrite_touch (pieces->replacer->part->root);
}

/* Records the keys that stay because they are a list's, or are in a field's code. */
static void
leave_others (const SbPieces *pieces)
{
  SbReplacer *replacer = pieces->replacer;
  g_autoptr (GArray) matches = NULL;

  if (pieces->code->len > 0)
    sb_keys_leave (replacer->keys, pieces->code->str, SB_PLACE_FIELD_CODE);
  if (replacer->keys->lists->len == 0)
    return;

  matches = sb_matcher_find (replacer->keys->matcher, pieces->text->str, NULL, NULL);
  for (guint i = 0; i < matches->len; i++)
    if (!has_value (g_array_index (matches, SbMatch, i).word, replacer))
      sb_key_leave (g_array_index (matches, SbMatch, i).word,
                    replacer->list != NULL ? "a row that another list repeats"
                                           : "text outside its list's row");
}

static gboolean
edit_pieces (const SbPieces *pieces, GError **error)
{
  SbReplacer *replacer = pieces->replacer;
  g_autoptr (GArray) matches =
      sb_matcher_find (replacer->keys->matcher, pieces->text->str, has_value, replacer);

  g_string_append_c (g_string_append (replacer->seen, pieces->text->str), SB_PARAGRAPH_MARK);
  leave_others (pieces);
  if (!choose_matches (pieces, matches, error))
    return FALSE;

  if (matches->len > 0)
    write_matches (pieces, matches);
  return TRUE;
}

static void
find_in_pieces (const SbPieces *pieces, GPtrArray *found)
{
  g_autoptr (GArray) matches =
      sb_matcher_find (pieces->replacer->keys->matcher, pieces->text->str, NULL, NULL);
  const SbPiece *piece = (const SbPiece *) pieces->pieces->data;

  for (guint i = 0; i < matches->len; i++)
    {
      const SbMatch *match = &g_array_index (matches, SbMatch, i);

      if (get_place (pieces, piece = find_piece (piece, match), match) == NULL)
        g_ptr_array_add (found, match->word);
    }
}

typedef struct
{
  SbReplacer *replacer;
  SbTableFunc edit_table; /* NULL to pass over tables */
  GPtrArray *found;       /* with this, a walk only looks */
} Walk;

static gboolean walk (const Walk *self, xmlNode *node, GError **error);

static gboolean
walk_paragraph (const Walk *self, const SbDialect *dialect, xmlNode *paragraph, GError **error)
{
  SbReplacer *replacer = self->replacer;
  g_autoptr (SbPieces) pieces = sb_pieces_read (replacer, dialect, paragraph);
  SbWordFields fields = replacer->fields;

  if (self->found != NULL)
    find_in_pieces (pieces, self->found);
  else if (!edit_pieces (pieces, error))
    return FALSE;

  /* A text box has fields of its own. */
  for (guint i = 0; i < pieces->objects->len; i++)
    {
      replacer->fields.depth = 0;
      if (!walk (self, pieces->objects->pdata[i], error))
        return FALSE;
    }
  replacer->fields = fields;
  return TRUE;
}

static gboolean
walk (const Walk *self, xmlNode *node, GError **error)
{
  for (xmlNode *child = xmlFirstElementChild (node); child != NULL;
       child = xmlNextElementSibling (child))
    {
      const SbDialect *dialect = find_dialect (child);
      gboolean ok;

      /* ODF keeps deleted paragraphs apart. */
      if (dialect == NULL)
        ok = sb_dom_is (child, "tracked-changes") || walk (self, child, error);
      else if (sb_dom_is (child, dialect->table))
        ok = self->edit_table == NULL || self->edit_table (self->replacer, dialect, child, error);
      else
        ok = walk_paragraph (self, dialect, child, error);
      if (!ok)
        return FALSE;
    }
  return TRUE;
}

gboolean
sb_replacer_edit_paragraphs (SbReplacer *replacer, xmlNode *node, SbTableFunc edit_table,
                             GError **error)
{
  return walk (&(Walk){ replacer, .edit_table = edit_table }, node, error);
}

void
sb_replacer_find_keys (SbReplacer *replacer, xmlNode *node, GPtrArray *found)
{
  walk (&(Walk){ replacer, .found = found }, node, NULL);
}
