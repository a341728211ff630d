/* SPDX-License-Identifier: MIT */

#include "document/table/runs.h"

#include "document/model/views.h"

struct SbRuns
{
  GString *text;
  GArray *spans;
  GString *spelled;
};

SbRuns *
sb_runs_new (void)
{
  SbRuns runs = { g_string_new (NULL), g_array_new (FALSE, FALSE, sizeof (SbSpan)),
                  g_string_new (NULL) };

  return g_memdup2 (&runs, sizeof runs);
}

void
sb_runs_free (SbRuns *runs)
{
  g_string_free (runs->text, TRUE);
  g_array_unref (runs->spans);
  g_string_free (runs->spelled, TRUE);
  g_free (runs);
}

void
sb_runs_clear (SbRuns *runs)
{
  g_string_truncate (runs->text, 0);
  g_array_set_size (runs->spans, 0);
}

void
sb_runs_add (SbRuns *runs, const char *text, guint style)
{
  guint count = runs->spans->len;
  SbSpan *last = count > 0 ? &g_array_index (runs->spans, SbSpan, count - 1) : NULL;
  SbSpan span = { .start = runs->text->len, .style = style };

  span.end = g_string_append (runs->text, text)->len;
  if (last != NULL && last->style == style)
    last->end = span.end;
  else if (span.end > span.start)
    g_array_append_val (runs->spans, span);
}

gsize
sb_runs_get_length (const SbRuns *runs)
{
  return runs->text->len;
}

static guint
resolve (const SbSpan *span, guint cell_style)
{
  return span->style == SB_RUN_INHERITS ? cell_style : span->style;
}

const char *
sb_runs_spell (SbRuns *runs, guint cell_style, gboolean *is_struck)
{
  g_autoptr (GArray) spans = NULL;
  guint in_any = 0, in_all = runs->spans->len > 0 ? G_MAXUINT : 0, unmarked;

  for (guint i = 0; i < runs->spans->len; i++)
    {
      in_any |= resolve (&g_array_index (runs->spans, SbSpan, i), cell_style);
      in_all &= resolve (&g_array_index (runs->spans, SbSpan, i), cell_style);
    }

  /* Raised or lowered text means something only beside text that is not. */
  unmarked = is_struck != NULL ? in_all : in_all & ~SB_STYLE_STRUCK;
  if (is_struck != NULL)
    *is_struck = (in_all & SB_STYLE_STRUCK) != 0;
  if (in_any == unmarked)
    return runs->text->str;

  spans = g_array_copy (runs->spans);
  for (SbSpan *span = (SbSpan *) spans->data; span < (SbSpan *) spans->data + spans->len; span++)
    span->style = resolve (span, cell_style) & ~unmarked;
  sb_view_inline (&(SbBlock){ .text = runs->text, .spans = spans }, FALSE,
                  g_string_truncate (runs->spelled, 0));
  return runs->spelled->str;
}
