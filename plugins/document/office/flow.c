/* SPDX-License-Identifier: MIT */

#include "document/office/flow.h"

#include "base/bounds.h"

#define MAX_TEXT_MB 64

/* libxml2 refuses much deeper nesting than 256. */
#define MAX_DEPTH 512

typedef struct
{
  GString *text;
  GString *asides; /* wait for the paragraph's end */
  guint open_cells;
} Story;

struct SbFlow
{
  const SbSource *source;
  SbPackage *package;
  gpointer state;

  const SbElement *elements;
  xmlTextReader *reader;
  int skipped_depth; /* or -1 */
  gsize memos[MAX_DEPTH];

  GPtrArray *stories; /* the body, and the asides that are open */
  Story *story;       /* the last of them */
  GString *headers;
  GString *notes;
  GString *footers;
  GHashTable *margins; /* the headers and footers so far */
  guint n_notes;
  gsize total;
};

static void
story_free (gpointer data)
{
  Story *story = data;

  g_string_free (story->text, TRUE);
  g_string_free (story->asides, TRUE);
  g_free (story);
}

SbFlow *
sb_flow_new (const SbSource *source, SbPackage *package, gpointer state)
{
  SbFlow *flow = g_new (SbFlow, 1);

  *flow = (SbFlow){
    .source = source,
    .package = package,
    .state = state,
    .stories = g_ptr_array_new_with_free_func (story_free),
    .headers = g_string_new (NULL),
    .notes = g_string_new (NULL),
    .footers = g_string_new (NULL),
    .margins = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
  };
  sb_flow_start_aside (flow);
  return flow;
}

void
sb_flow_free (SbFlow *flow)
{
  g_ptr_array_unref (flow->stories);
  g_string_free (flow->headers, TRUE);
  g_string_free (flow->notes, TRUE);
  g_string_free (flow->footers, TRUE);
  g_hash_table_unref (flow->margins);
  g_free (flow);
}

gpointer
sb_flow_get_state (SbFlow *flow)
{
  return flow->state;
}

static const SbElement *
find_element (const SbElement *element, const char *name)
{
  while (element->name != SB_ELEMENT_LAST && !g_str_equal (element->name, name))
    element++;

  return element;
}

static gboolean
visit (xmlTextReader *reader, gpointer user_data, GError **error)
{
  SbFlow *flow = user_data;
  int type = xmlTextReaderNodeType (reader);
  gboolean is_text = type == XML_READER_TYPE_TEXT || type == XML_READER_TYPE_CDATA ||
                     type == XML_READER_TYPE_WHITESPACE ||
                     type == XML_READER_TYPE_SIGNIFICANT_WHITESPACE;
  gboolean starts = is_text || type == XML_READER_TYPE_ELEMENT;
  gboolean ends = type == XML_READER_TYPE_END_ELEMENT || xmlTextReaderIsEmptyElement (reader) == 1;

  flow->reader = reader;
  if (flow->skipped_depth < 0 && (starts || ends))
    {
      const SbElement *element = find_element (
          flow->elements, is_text ? SB_ELEMENT_TEXT : (const char *) sb_flow_get_node (flow)->name);

      if (starts && element->start != NULL)
        element->start (flow);
      if (ends && element->end != NULL && flow->skipped_depth < 0)
        element->end (flow);
    }
  if (ends && xmlTextReaderDepth (reader) == flow->skipped_depth)
    flow->skipped_depth = -1;

  return !sb_flow_is_full (flow) ||
         sb_fail (error, SB_ERROR_TOO_LARGE, "%s has over %d MB of text. Split it.",
                  flow->source->path, MAX_TEXT_MB);
}

gboolean
sb_flow_read (SbFlow *flow, const char *part, const SbElement *elements, GError **error)
{
  flow->elements = elements;
  flow->skipped_depth = -1;
  return sb_package_walk (flow->package, part, visit, flow, error);
}

static gboolean
ends_in (const GString *text, const char *characters)
{
  return text->len > 0 && strchr (characters, text->str[text->len - 1]) != NULL;
}

static void
trim (GString *text, const char *characters)
{
  while (ends_in (text, characters))
    g_string_truncate (text, text->len - 1);
}

/* With an empty line between each two. */
static void
move_section (GString *out, GString *section)
{
  trim (section, "\n");
  if (out->len > 0 && section->len > 0)
    g_string_append (out, "\n\n");
  g_string_append (out, section->str);
  g_string_truncate (section, 0);
}

char *
sb_flow_take (SbFlow *flow)
{
  GString *out = g_string_new (NULL);

  sb_flow_end_paragraph (flow);
  move_section (out, flow->headers);
  move_section (out, flow->story->text);
  move_section (out, flow->notes);
  move_section (out, flow->footers);
  return g_string_free (out, FALSE);
}

const xmlNode *
sb_flow_get_node (SbFlow *flow)
{
  return xmlTextReaderCurrentNode (flow->reader);
}

gboolean
sb_flow_is_in (SbFlow *flow, const char *parent)
{
  return g_strcmp0 ((const char *) sb_flow_get_node (flow)->parent->name, parent) == 0;
}

char *
sb_flow_get_attribute (SbFlow *flow, const char *name)
{
  return sb_xml_get_attribute (flow->reader, name);
}

gboolean
sb_flow_has_attribute (SbFlow *flow, const char *name, const char *value)
{
  g_autofree char *found = sb_flow_get_attribute (flow, name);

  return g_strcmp0 (found, value) == 0;
}

guint
sb_flow_get_number (SbFlow *flow, const char *name, guint fallback, guint max)
{
  g_autofree char *text = sb_flow_get_attribute (flow, name);
  guint64 number;

  return text != NULL && g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT64, &number, NULL)
             ? MIN (number, max)
             : fallback;
}

static int
get_depth (SbFlow *flow, guint levels_up)
{
  return MAX (xmlTextReaderDepth (flow->reader) - (int) levels_up, 0);
}

gsize *
sb_flow_get_memo (SbFlow *flow, guint levels_up)
{
  return &flow->memos[get_depth (flow, levels_up) % MAX_DEPTH];
}

gsize
sb_flow_get_total (SbFlow *flow)
{
  return flow->total;
}

gboolean
sb_flow_is_full (SbFlow *flow)
{
  return flow->total > MAX_TEXT_MB * SB_MIB;
}

void
sb_flow_skip_around (SbFlow *flow, guint levels_up)
{
  flow->skipped_depth = get_depth (flow, levels_up);
}

void
sb_flow_skip (SbFlow *flow)
{
  sb_flow_skip_around (flow, 0);
}

void
sb_flow_add (SbFlow *flow, const char *text)
{
  GString *out = flow->story->text;
  gsize start = out->len;

  g_string_append (out, text);
  flow->total += out->len - start;
  if (flow->story->open_cells > 0)
    g_strdelimit (out->str + start, "\t\n", ' ');
}

void
sb_flow_add_tab (SbFlow *flow)
{
  sb_flow_add (flow, "\t");
}

void
sb_flow_add_break (SbFlow *flow)
{
  sb_flow_add (flow, "\n");
}

void
sb_flow_add_gap (SbFlow *flow)
{
  if (flow->story->text->len > 0 && !ends_in (flow->story->text, " \t\n"))
    sb_flow_add (flow, " ");
}

static void
end_line (SbFlow *flow)
{
  GString *text = flow->story->text;

  trim (text, " ");
  if (flow->story->open_cells > 0)
    sb_flow_add_gap (flow);
  else if (text->len > 0 && !ends_in (text, "\n"))
    sb_flow_add_break (flow);
}

void
sb_flow_end_paragraph (SbFlow *flow)
{
  end_line (flow);
  sb_flow_add (flow, flow->story->asides->str);
  g_string_truncate (flow->story->asides, 0);
}

void
sb_flow_start_cell (SbFlow *flow)
{
  flow->story->open_cells++;
}

void
sb_flow_add_empty_cells (SbFlow *flow, guint count)
{
  for (guint i = 0; i < count && flow->story->open_cells == 0; i++)
    sb_flow_add_tab (flow);
}

/* A table within a cell is only words of that cell. */
void
sb_flow_end_cell (SbFlow *flow)
{
  flow->story->open_cells--;
  if (flow->story->open_cells == 0)
    trim (flow->story->text, " ");
  sb_flow_add_empty_cells (flow, 1);
}

void
sb_flow_end_row (SbFlow *flow)
{
  GString *text = flow->story->text;

  if (flow->story->open_cells == 0 && ends_in (text, "\t"))
    text->str[text->len - 1] = '\n';
}

void
sb_flow_start_aside (SbFlow *flow)
{
  flow->story = g_new (Story, 1);
  *flow->story = (Story){ g_string_new (NULL), g_string_new (NULL) };
  g_ptr_array_add (flow->stories, flow->story);
}

char *
sb_flow_take_aside (SbFlow *flow)
{
  char *text;

  sb_flow_end_paragraph (flow);
  trim (flow->story->text, "\n");
  text = g_strdup (flow->story->text->str);
  g_ptr_array_remove_index (flow->stories, flow->stories->len - 1);
  flow->story = flow->stories->pdata[flow->stories->len - 1];
  return text;
}

void
sb_flow_end_aside (SbFlow *flow)
{
  g_autofree char *text = sb_flow_take_aside (flow);

  if (*text != '\0')
    g_string_append_printf (flow->story->asides, "%s\n", text);
  if (flow->story->text->len == 0 || ends_in (flow->story->text, "\n"))
    sb_flow_end_paragraph (flow);
}

void
sb_flow_add_note (SbFlow *flow, const char *text)
{
  g_autofree char *mark = g_strdup_printf ("[%u]", ++flow->n_notes);

  sb_flow_add (flow, mark);
  g_string_append_printf (flow->notes, "%s %s\n", mark, text + strspn (text, " \t"));
  flow->total += strlen (text);
}

static void
add_margin (SbFlow *flow, GString *margin, const char *text)
{
  if (*text != '\0' && g_hash_table_add (flow->margins, g_strdup (text)))
    g_string_append_printf (margin, "%s\n", text);
}

void
sb_flow_add_header (SbFlow *flow, const char *text)
{
  add_margin (flow, flow->headers, text);
}

void
sb_flow_add_footer (SbFlow *flow, const char *text)
{
  add_margin (flow, flow->footers, text);
}
