/* SPDX-License-Identifier: MIT */

#include "document/layout/annotations.h"

#include "document/layout/strokes.h"

#include <math.h>

/* Of an annotation's /F. */
#define HIDDEN (1 << 1)
#define NOT_ON_SCREEN (1 << 5)

/* Of a field's /Ff. */
#define PASSWORD (1 << 13)
#define PUSH_BUTTON (1 << 16)

#define LINE_HEIGHT 11
#define FAR_AWAY 1e6

typedef struct
{
  qpdf_data q;
  cairo_matrix_t view;
  SbPrint *print;
} Reader;

/* Those that say something without words. */
static const struct
{
  const char *subtype, *what;
} wordless[] = {
  { "/FileAttachment", "attachment" },
  { "/Ink", "handwritten annotation" },
  { "/Stamp", "stamp" },
  { "/Sound", "recording" },
  { "/Movie", "recording" },
  { "/Screen", "recording" },
  { "/RichMedia", "recording" },
  { "/3D", "3D model" },
};

static SbArea
place_point (const Reader *reader, double x, double y)
{
  cairo_matrix_transform_point (&reader->view, &x, &y);
  if (!(fabs (x) < FAR_AWAY && fabs (y) < FAR_AWAY))
    return (SbArea){ 0 };
  return (SbArea){ (float) x, (float) y, (float) x, (float) y };
}

/* The area around @count points of an array of coordinates. */
static SbArea
place_points (const Reader *reader, qpdf_oh array, int first, int count)
{
  qpdf_data q = reader->q;
  SbArea area = { 0 };

  for (int i = first; i < first + count; i++)
    {
      SbArea point = place_point (reader, sb_pdf_number (q, sb_pdf_item (q, array, 2 * i)),
                                  sb_pdf_number (q, sb_pdf_item (q, array, 2 * i + 1)));

      area = i == first ? point : sb_area_unite (area, point);
    }

  return area;
}

static SbArea
place (const Reader *reader, qpdf_oh annotation)
{
  return place_points (reader, sb_pdf_get (reader->q, annotation, "/Rect"), 0, 2);
}

/* Returns: (nullable): a text that is not blank, and lasts as long as the print. */
static const char *
keep_text (const Reader *reader, qpdf_oh object)
{
  g_autofree char *text = sb_pdf_text (reader->q, object);
  g_auto (GStrv) lines = g_strsplit (text != NULL ? text : "", "\r\n", -1);
  g_autofree char *joined = g_strstrip (g_strdelimit (g_strjoinv ("\n", lines), "\r", '\n'));

  return *joined != '\0' ? g_string_chunk_insert (reader->print->strings, joined) : NULL;
}

/* As one word on the first line of its box, so that it follows its label. */
static void
add_value (const Reader *reader, qpdf_oh annotation, const char *text)
{
  SbArea area = place (reader, annotation);
  float margin = MIN (2, sb_area_width (area) / 4);

  if (text == NULL || *text == '\0')
    return;

  if (sb_area_height (area) < LINE_HEIGHT * 3)
    area.top = sb_area_y (area) - LINE_HEIGHT / 2.F;
  area.bottom = area.top + LINE_HEIGHT;
  area.left += margin;
  area.right = MIN (area.right - margin, area.left + (float) strlen (text) * LINE_HEIGHT / 2);
  sb_print_add_word (reader->print, area, text, -1)->is_logical = TRUE;
}

/* An option may be a pair of the value that is stored and the text that is shown. */
static const char *
show_choice (const Reader *reader, qpdf_oh widget, qpdf_oh value)
{
  qpdf_data q = reader->q;
  qpdf_oh options = sb_pdf_inherit (q, widget, "/Opt");
  g_autofree char *chosen = sb_pdf_text (q, value);

  for (int i = 0; chosen != NULL && i < sb_pdf_length (q, options); i++)
    {
      qpdf_oh pair = sb_pdf_item (q, options, i);
      g_autofree char *stored = sb_pdf_text (q, sb_pdf_item (q, pair, 0));

      if (g_strcmp0 (stored, chosen) == 0)
        return keep_text (reader, sb_pdf_item (q, pair, 1));
    }

  return keep_text (reader, value);
}

static char *
show_value (const Reader *reader, qpdf_oh widget)
{
  qpdf_data q = reader->q;
  qpdf_oh value = sb_pdf_inherit (q, widget, "/V");
  GString *all;

  if (!qpdf_oh_is_array (q, value))
    return g_strdup (show_choice (reader, widget, value));

  all = g_string_new (NULL);
  for (int i = 0; i < sb_pdf_length (q, value); i++)
    {
      const char *one = show_choice (reader, widget, sb_pdf_item (q, value, i));

      if (one != NULL)
        g_string_append (g_string_append (all, all->len > 0 ? ", " : ""), one);
    }

  return g_string_free (all, FALSE);
}

static gboolean
is_ticked (qpdf_data q, qpdf_oh widget)
{
  g_autofree char *state =
      sb_pdf_text (q, sb_pdf_has (q, widget, "/AS") ? sb_pdf_get (q, widget, "/AS")
                                                    : sb_pdf_inherit (q, widget, "/V"));

  return state != NULL && *state != '\0' && !g_str_equal (state, "Off");
}

static void
read_widget (const Reader *reader, qpdf_oh widget)
{
  qpdf_data q = reader->q;
  g_autofree char *type = sb_pdf_text (q, sb_pdf_inherit (q, widget, "/FT"));
  qpdf_oh flags = sb_pdf_inherit (q, widget, "/Ff");
  qpdf_oh value = sb_pdf_inherit (q, widget, "/V");
  g_autofree char *shown = NULL;

  if (qpdf_oh_is_integer (q, flags) && qpdf_oh_get_int_value (q, flags) & (PASSWORD | PUSH_BUTTON))
    return;

  if (g_strcmp0 (type, "Btn") == 0)
    add_value (reader, widget, is_ticked (q, widget) ? "☑" : "☐");
  else if (qpdf_oh_is_dictionary (q, value))
    g_ptr_array_add (reader->print->omitted, (char *) "digital signature");
  else if (qpdf_oh_is_stream (q, value))
    g_ptr_array_add (reader->print->omitted, (char *) "form value");
  else
    {
      shown = show_value (reader, widget);
      add_value (reader, widget, shown);
    }
}

/* One that covers several lines has four points for each. */
static void
add_zones (const Reader *reader, qpdf_oh annotation, guint style, const char *link)
{
  qpdf_oh points = sb_pdf_get (reader->q, annotation, "/QuadPoints");
  int count = sb_pdf_length (reader->q, points) / 8;

  for (int i = 0; i < MAX (count, 1); i++)
    {
      SbArea area =
          count > 0 ? place_points (reader, points, 4 * i, 4) : place (reader, annotation);

      g_array_append_val (reader->print->zones, ((SbZone){ area, style, link }));
    }
}

static void
read_markup (const Reader *reader, qpdf_oh annotation)
{
  qpdf_data q = reader->q;
  SbComment comment = { keep_text (reader, sb_pdf_get (q, annotation, "/T")),
                        keep_text (reader, sb_pdf_get (q, annotation, "/Contents")) };

  if (comment.text != NULL)
    g_array_append_val (reader->print->comments, comment);
  if (sb_pdf_is (q, annotation, "/Subtype", "/StrikeOut"))
    add_zones (reader, annotation, SB_STYLE_STRUCK, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (wordless); i++)
    if (sb_pdf_is (q, annotation, "/Subtype", wordless[i].subtype))
      g_ptr_array_add (reader->print->omitted, (char *) wordless[i].what);
}

static void
read_annotation (const Reader *reader, qpdf_oh annotation)
{
  qpdf_data q = reader->q;

  if (sb_pdf_is (q, annotation, "/Subtype", "/Link"))
    add_zones (reader, annotation, 0,
               keep_text (reader, sb_pdf_get (q, sb_pdf_get (q, annotation, "/A"), "/URI")));
  else if (sb_pdf_is (q, annotation, "/Subtype", "/Widget"))
    read_widget (reader, annotation);
  /* This is how a form without fields is filled in. */
  else if (sb_pdf_is (q, annotation, "/Subtype", "/FreeText") && !sb_pdf_has (q, annotation, "/CL"))
    add_value (reader, annotation, keep_text (reader, sb_pdf_get (q, annotation, "/Contents")));
  /* A pop-up repeats the comment that it belongs to. */
  else if (!sb_pdf_is (q, annotation, "/Subtype", "/Popup"))
    read_markup (reader, annotation);
}

void
sb_annotations_read (qpdf_data q, qpdf_oh page, SbPrint *print)
{
  qpdf_oh all = sb_pdf_get (q, page, "/Annots");
  int count = sb_pdf_length (q, all);
  Reader reader = { q, .print = print };

  if (count > 0)
    reader.view = sb_strokes_get_view (q, page);
  for (int i = 0; i < count; i++)
    {
      qpdf_oh annotation = sb_pdf_item (q, all, i);

      if (!(sb_pdf_get_int (q, annotation, "/F") & (HIDDEN | NOT_ON_SCREEN)))
        read_annotation (&reader, annotation);
    }
}
