/* SPDX-License-Identifier: MIT */

#include "document/office/docx-fields.h"

#define MAX_CODE_BYTES 4096

struct SbFields
{
  guint n_open;
  guint code_depth; /* of the outermost field whose code is being read, or 0 */
  GString *code;
  gboolean is_shown; /* whether that field has added its own text */
  const char *link;
  guint link_depth;
};

SbFields *
sb_fields_new (void)
{
  return g_memdup2 (&(SbFields){ .code = g_string_new (NULL) }, sizeof (SbFields));
}

void
sb_fields_free (SbFields *fields)
{
  g_string_free (fields->code, TRUE);
  g_free (fields);
}

void
sb_word_add_symbol (SbStory *story, const char *font, guint64 code)
{
  gunichar character = sb_symbol_to_unicode (sb_symbol_font_find (font), MIN (code, G_MAXUINT32));
  char text[8] = "";

  if (character < ' ' || !g_unichar_validate (character) || sb_symbol_is_private (character))
    character = SB_SYMBOL_UNKNOWN;
  if (character == SB_SYMBOL_UNKNOWN)
    sb_flow_omit (story->flow, "unknown symbol");

  g_unichar_to_utf8 (character, text);
  sb_story_add (story, text);
}

/* Returns: (nullable): what follows the field's name, if that is @name. */
static const char *
get_arguments (const char *code, const char *name)
{
  gsize length = strlen (name);

  code += strspn (code, " ");
  return g_ascii_strncasecmp (code, name, length) == 0 && code[length] == ' '
             ? code + length + strspn (code + length, " ")
             : NULL;
}

static const char *
find_link (SbStory *story, const char *code)
{
  static GRegex *address, *anchor;
  const char *arguments = story->flow->is_plain ? NULL : get_arguments (code, "HYPERLINK");
  g_autofree char *target = NULL;
  g_autofree char *name = NULL;
  g_autofree char *url = NULL;

  if (arguments == NULL)
    return NULL;

  target =
      sb_regex_capture (sb_regex_once (&address, "\\A(?|\"([^\"]+)|([^\\\\\" ]\\S*))"), arguments);
  name = sb_regex_capture (sb_regex_once (&anchor, "\\\\l +\"([^\"]+)"), arguments);
  url = g_strconcat (target, name != NULL ? "#" : NULL, name, NULL);
  return sb_document_clean_url (story->flow->document, url, FALSE);
}

/* EQ is an old way to write equations. Word also sets ruby and ringed characters with it, as one
 * text over another. */
static void
add_overlay (SbStory *story, const char *arguments)
{
  static GRegex *overlay;
  g_autofree char *base = sb_regex_capture (
      sb_regex_once (&overlay, "\\\\o *\\\\a. *\\(.*[,;]([^\\\\(),;]+)\\) *\\z"), arguments);

  if (base != NULL)
    sb_story_add (story, base);
  else
    sb_flow_omit (story->flow, "equation field");
}

/* Word draws a few fields from their code, and saves no result. */
static void
add_from_code (SbStory *story, const char *code)
{
  static GRegex *font_switch;
  const char *arguments;

  if ((arguments = get_arguments (code, "SYMBOL")) != NULL)
    {
      g_autofree char *font = sb_regex_capture (
          sb_regex_once (&font_switch, "\\\\f +(?|\"([^\"]+)|(\\S+))"), arguments);

      sb_word_add_symbol (story, font, g_ascii_strtoull (arguments, NULL, 0));
    }
  else if ((arguments = get_arguments (code, "MACROBUTTON")) != NULL)
    {
      g_autofree char *label = g_strdup (arguments + strcspn (arguments, " "));

      sb_story_add (story, g_strstrip (label));
    }
  else if ((arguments = get_arguments (code, "EQ")) != NULL)
    add_overlay (story, arguments);
}

/* Returns FALSE unless the field is a tick box or a drop-down. */
static gboolean
add_choice (SbStory *story, const SbNode *settings)
{
  const SbNode *box = sb_node_child (settings, "checkBox");
  const SbNode *list = sb_node_child (settings, "ddList");
  const SbNode *choice =
      box != NULL ? sb_node_child (box, "checked") : sb_node_child (list, "result");
  const SbNode *entry = sb_node_child (list, "listEntry");

  if (choice == NULL)
    choice = sb_node_child (box != NULL ? box : list, "default");
  for (guint i = sb_node_get_number (choice, "val", 0, G_MAXINT); i > 0 && entry != NULL; i--)
    entry = sb_node_twin (entry);

  if (box != NULL)
    sb_story_add_tick_box (story, sb_node_is_on (choice));
  else if (sb_node_get (entry, "val") != NULL)
    sb_story_add (story, sb_node_get (entry, "val"));
  return box != NULL || entry != NULL;
}

static void
begin_field (SbFields *fields, SbStory *story, const SbNode *mark)
{
  fields->n_open++;
  if (fields->code_depth > 0)
    return;

  fields->code_depth = fields->n_open;
  fields->is_shown = add_choice (story, sb_node_child (mark, "ffData"));
  g_string_truncate (fields->code, 0);
}

/* The result of a field that has shown its choice would repeat it, so it counts as code. */
static void
start_result (SbFields *fields, SbStory *story)
{
  const char *link;

  if (fields->code_depth != fields->n_open || fields->n_open == 0 || fields->is_shown)
    return;

  fields->code_depth = 0;
  if ((link = find_link (story, fields->code->str)) != NULL)
    {
      fields->link = link;
      fields->link_depth = fields->n_open;
    }
}

static void
end_field (SbFields *fields, SbStory *story)
{
  if (fields->n_open == 0)
    return;

  if (fields->code_depth == fields->n_open)
    {
      fields->code_depth = 0;
      add_from_code (story, fields->code->str);
    }
  if (fields->link_depth == fields->n_open)
    fields->link = NULL;
  fields->n_open--;
}

void
sb_fields_read_mark (SbFields *fields, SbStory *story, const SbNode *mark)
{
  if (sb_node_has (mark, "fldCharType", "begin"))
    begin_field (fields, story, mark);
  else if (sb_node_has (mark, "fldCharType", "end"))
    end_field (fields, story);
  else
    start_result (fields, story);
}

void
sb_fields_read_simple (SbStory *story, const SbNode *field)
{
  const char *code = sb_node_get (field, "instr");
  const char *link = code != NULL ? find_link (story, code) : NULL;
  const char *outer = story->link;

  story->link = link != NULL ? link : outer;
  if (code != NULL && sb_node_find (field, "t") == NULL && sb_node_find (field, "sym") == NULL)
    add_from_code (story, code);
  sb_story_read_children (story, field);
  story->link = outer;
}

gboolean
sb_fields_is_in_code (const SbFields *fields)
{
  return fields->code_depth > 0;
}

void
sb_fields_add_code (SbFields *fields, const char *text)
{
  if (fields->code->len + strlen (text) <= MAX_CODE_BYTES)
    g_string_append (fields->code, text);
}

const char *
sb_fields_get_link (const SbFields *fields)
{
  return fields->link;
}

void
sb_fields_end (SbFields *fields, SbFlow *flow)
{
  if (fields->code_depth > 0)
    sb_flow_omit (flow, "text in a field that has no end");
  *fields = (SbFields){ .code = fields->code };
}
