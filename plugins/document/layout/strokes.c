/* SPDX-License-Identifier: MIT */

#include "document/layout/strokes.h"

#include "document/layout/content.h"
#include "document/layout/scan-notes.h"
#include "document/layout/shading.h"

#include <math.h>

#define WHITE 0
#define BLACK 1

/* In points. A fill that is no thicker is a line. */
#define THIN 3
#define STRAIGHT 0.7F
#define MIN_DOT 2
#define MAX_DOT 7
#define FAR_AWAY 1e6

/* Forms can draw each other many times over, so the work on a page has a limit of its own. */
#define MAX_FORM_DEPTH 8
#define MAX_FORMS 2000
#define MAX_STEPS 2000000

typedef struct
{
  cairo_matrix_t matrix;
  guint colour; /* of fills. Only equality matters */
} State;

typedef struct
{
  float x, y;
  char verb; /* m, l or c */
} Point;

typedef struct
{
  qpdf_data q;
  SbPrint *print;
  GArray *path, *shades;
  guint start; /* of the path's last part */
  guint n_steps, n_forms;
} Pen;

static void draw (Pen *pen, GBytes *bytes, qpdf_oh resources, State state, guint depth);

static void
add_point (Pen *pen, const State *state, char verb, double x, double y)
{
  cairo_matrix_transform_point (&state->matrix, &x, &y);
  if (!(fabs (x) < FAR_AWAY && fabs (y) < FAR_AWAY))
    return;

  if (verb == 'm')
    pen->start = pen->path->len;
  g_array_append_val (pen->path, ((Point){ (float) x, (float) y, verb }));
}

static void
close_path (Pen *pen)
{
  Point first;

  if (pen->start >= pen->path->len)
    return;

  first = g_array_index (pen->path, Point, pen->start);
  first.verb = 'l';
  g_array_append_val (pen->path, first);
}

static void
add_rectangle (Pen *pen, const State *state, const double *n)
{
  add_point (pen, state, 'm', n[0], n[1]);
  add_point (pen, state, 'l', n[0] + n[2], n[1]);
  add_point (pen, state, 'l', n[0] + n[2], n[1] + n[3]);
  add_point (pen, state, 'l', n[0], n[1] + n[3]);
  close_path (pen);
}

static SbArea
span (Point a, Point b)
{
  return (SbArea){ MIN (a.x, b.x), MIN (a.y, b.y), MAX (a.x, b.x), MAX (a.y, b.y) };
}

static float
measure_thickness (SbArea area)
{
  return MIN (sb_area_width (area), sb_area_height (area));
}

static void
stroke (Pen *pen)
{
  const Point *points = (Point *) pen->path->data;

  for (guint i = 1; i < pen->path->len; i++)
    {
      SbArea area = span (points[i - 1], points[i]);

      if (points[i].verb == 'l' && measure_thickness (area) < STRAIGHT)
        sb_print_add_rule (pen->print, area);
      else if (points[i].verb != 'm')
        g_array_append_val (pen->print->curves, area);
    }
}

static SbArea
measure_bounds (const Point *points, guint count)
{
  SbArea area = span (points[0], points[0]);

  for (guint i = 1; i < count; i++)
    area = sb_area_unite (area, span (points[i], points[i]));
  return area;
}

static void
fill_part (Pen *pen, const Point *points, guint count, guint colour)
{
  SbArea area = measure_bounds (points, count);
  float bend = 0;

  for (guint i = 1; i < count; i++)
    bend = MAX (bend, measure_thickness (span (points[i - 1], points[i])));

  if (measure_thickness (area) <= THIN)
    sb_print_add_rule (pen->print, area);
  else if (bend > measure_thickness (area) / 4)
    g_array_append_val (pen->print->curves, area);
  else if (colour != WHITE)
    sb_shading_add (pen->shades, (SbShade){ area, colour });
}

static void
fill (Pen *pen, guint colour)
{
  const Point *points = (Point *) pen->path->data;

  for (guint start = 0, end = 1; start < pen->path->len; start = end++)
    {
      while (end < pen->path->len && points[end].verb != 'm')
        end++;
      if (end - start > 2)
        fill_part (pen, points + start, end - start, colour);
    }
}

/* Browsers draw the bullets of a list. */
static void
add_dot (Pen *pen)
{
  const Point *points = (Point *) pen->path->data;
  SbArea area;

  if (pen->start > 0 || pen->path->len < 4)
    return;

  area = measure_bounds (points, pen->path->len);
  if (sb_area_width (area) >= MIN_DOT && sb_area_width (area) <= MAX_DOT &&
      fabsf (sb_area_width (area) - sb_area_height (area)) < 0.2F)

    g_array_append_val (pen->print->dots, ((SbRule){ sb_area_y (area), area.left, area.right }));
}

/* @verb is the first letter of an operator that ends a path. */
static void
paint (Pen *pen, const State *state, char verb)
{
  if (verb != 'n')
    add_dot (pen);
  if (verb == 's' || verb == 'b')
    close_path (pen);
  if (strchr ("fFbB", verb) != NULL)
    fill (pen, state->colour);
  if (strchr ("sSbB", verb) != NULL)
    stroke (pen);
  g_array_set_size (pen->path, 0);
}

/* Four numbers are inks, and fewer are light. */
static guint
read_colour (const SbContent *content)
{
  gboolean is_white = content->name == NULL;
  guint hash = 0;

  for (guint i = 0; i < content->n_numbers; i++)
    {
      double part = content->numbers[i] > 0 ? MIN (content->numbers[i], 1) : 0;

      is_white &= content->n_numbers == 4 ? part < 0.01 : part > 0.99;
      hash = hash * 257 + (guint) (part * 255);
    }

  return is_white ? WHITE : hash + BLACK;
}

static void
transform (State *state, const double *n)
{
  cairo_matrix_t matrix = { n[0], n[1], n[2], n[3], n[4], n[5] };

  cairo_matrix_multiply (&state->matrix, &matrix, &state->matrix);
}

static void
draw_object (Pen *pen, const SbContent *content, qpdf_oh resources, State state, guint depth)
{
  qpdf_data q = pen->q;
  g_autofree char *name = g_strndup (content->name, content->name_length);
  qpdf_oh object = sb_pdf_get (q, sb_pdf_get (q, resources, "/XObject"), name);
  qpdf_oh matrix = sb_pdf_get (q, object, "/Matrix");
  g_autoptr (GBytes) bytes = NULL;
  double n[6];

  pen->print->n_pictures += sb_pdf_is (q, object, "/Subtype", "/Image");
  if (!sb_pdf_is (q, object, "/Subtype", "/Form") || depth >= MAX_FORM_DEPTH ||
      (bytes = sb_pdf_get_data (q, object, qpdf_dl_generalized)) == NULL)
    return;

  for (int i = 0; i < 6; i++)
    n[i] = sb_pdf_number (q, sb_pdf_item (q, matrix, i));
  if (sb_pdf_length (q, matrix) == 6)
    transform (&state, n);
  if (sb_pdf_has (q, object, "/Resources"))
    resources = sb_pdf_get (q, object, "/Resources");
  pen->n_steps += sb_scan_notes_read (q, object, &state.matrix, pen->print);
  draw (pen, bytes, resources, state, depth + 1);
}

static void
apply (Pen *pen, guint name, const SbContent *content, State *state)
{
  const double *n = content->numbers;
  guint count = content->n_numbers;

  switch (name)
    {
    case SB_OPERATOR ('c', 'm'):
      if (count == 6)
        transform (state, n);
      break;
    case 'm':
    case 'l':
    case 'c':
    case 'v':
    case 'y':
      if (count >= 2)
        add_point (pen, state, count == 2 ? (char) name : 'c', n[count - 2], n[count - 1]);
      break;
    case SB_OPERATOR ('r', 'e'):
      if (count == 4)
        add_rectangle (pen, state, n);
      break;
    case 'h':
      close_path (pen);
      break;
    case 'g':
    case 'k':
    case SB_OPERATOR ('r', 'g'):
    case SB_OPERATOR ('s', 'c'):
      state->colour = read_colour (content);
      break;
    case 'n':
    case 's':
    case 'S':
    case 'f':
    case 'F':
    case 'b':
    case 'B':
    case SB_OPERATOR ('f', '*'):
    case SB_OPERATOR ('b', '*'):
    case SB_OPERATOR ('B', '*'):
      paint (pen, state, (char) (name & 0xff));
      break;
    default:
      break;
    }
}

static void
draw (Pen *pen, GBytes *bytes, qpdf_oh resources, State state, guint depth)
{
  g_autoptr (GArray) saved = g_array_new (FALSE, FALSE, sizeof (State));
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);
  SbContent content = { data, size > 0 ? data + size : data };

  for (guint name; pen->n_steps++ < MAX_STEPS && (name = sb_content_next (&content)) != 0;)
    if (name == 'q')
      g_array_append_val (saved, state);
    else if (name == 'Q' && saved->len > 0)
      {
        state = g_array_index (saved, State, saved->len - 1);
        g_array_set_size (saved, saved->len - 1);
      }
    else if (name != SB_OPERATOR ('D', 'o'))
      apply (pen, name, &content, &state);
    else if (content.name != NULL && pen->n_forms++ < MAX_FORMS)
      draw_object (pen, &content, resources, state, depth);
}

cairo_matrix_t
sb_strokes_get_view (qpdf_data q, qpdf_oh page)
{
  SbPdfBox box = sb_pdf_page_box (q, page);
  double angle = fmod (sb_pdf_number (q, sb_pdf_inherit (q, page, "/Rotate")), 360);
  double right = box.x + box.width, top = box.y + box.height;
  const cairo_matrix_t views[] = {
    { 1, 0, 0, -1, -box.x, top },
    { 0, 1, 1, 0, -box.y, -box.x },
    { -1, 0, 0, 1, right, -box.y },
    { 0, -1, -1, 0, top, right },
  };

  return views[isfinite (angle) ? ((int) angle + 360) / 90 % 4 : 0];
}

/* Spares a page of bare text the look-ups in qpdf, which cost more than this. */
static gboolean
may_draw (GBytes *bytes)
{
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);
  SbContent content = { data, size > 0 ? data + size : data };

  for (guint name; (name = sb_content_next (&content)) != 0;)
    if (name == 'm' || name == SB_OPERATOR ('r', 'e') || name == SB_OPERATOR ('D', 'o'))
      return TRUE;

  return FALSE;
}

void
sb_strokes_read (qpdf_data q, qpdf_oh page, SbPrint *print)
{
  g_autoptr (GBytes) bytes = sb_pdf_get_content (q, page);
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (Point));
  g_autoptr (GArray) shades = g_array_new (FALSE, FALSE, sizeof (SbShade));
  Pen pen = { q, print, path, shades };

  if (bytes == NULL || !may_draw (bytes))
    return;

  draw (&pen, bytes, sb_pdf_inherit (q, page, "/Resources"),
        (State){ sb_strokes_get_view (q, page), BLACK }, 0);
  sb_shading_outline (shades, print);
}
