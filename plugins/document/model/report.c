/* SPDX-License-Identifier: MIT */

#include "document/model/report.h"

#include "base/error.h"
#include "base/json-writer.h"

/* A file can make up any number of names for its elements. */
#define MAX_KINDS 50
#define OTHER_KIND "other content"

#define MAX_PAGES_NAMED 10

typedef struct
{
  char *what;
  gint64 count;
  GArray *pages;
} Omission;

struct SbReport
{
  GPtrArray *omissions;
  GString *remarks;
};

static void
omission_free (gpointer data)
{
  Omission *omission = data;

  g_free (omission->what);
  g_array_unref (omission->pages);
  g_free (omission);
}

SbReport *
sb_report_new (void)
{
  return g_memdup2 (
      &(SbReport){ g_ptr_array_new_with_free_func (omission_free), g_string_new (NULL) },
      sizeof (SbReport));
}

void
sb_report_free (SbReport *report)
{
  g_ptr_array_unref (report->omissions);
  g_string_free (report->remarks, TRUE);
  g_free (report);
}

static gboolean
is_of_kind (gconstpointer omission, gconstpointer what)
{
  return g_str_equal (((const Omission *) omission)->what, what);
}

static Omission *
get_omission (SbReport *report, const char *what)
{
  Omission *omission;
  guint index;

  if (g_ptr_array_find_with_equal_func (report->omissions, what, is_of_kind, &index))
    return report->omissions->pdata[index];
  if (report->omissions->len >= MAX_KINDS && !g_str_equal (what, OTHER_KIND))
    return get_omission (report, OTHER_KIND);

  omission = g_new (Omission, 1);
  *omission = (Omission){ g_strdup (what), 0, g_array_new (FALSE, FALSE, sizeof (guint)) };
  g_ptr_array_add (report->omissions, omission);
  return omission;
}

static void
add (SbReport *report, guint page, const char *what, gint64 count)
{
  Omission *omission = get_omission (report, what);
  GArray *pages = omission->pages;

  omission->count += count;
  if (page > 0 && (pages->len == 0 || g_array_index (pages, guint, pages->len - 1) != page))
    g_array_append_val (pages, page);
}

void
sb_report_omit (SbReport *report, guint page, const char *what)
{
  g_autofree char *shown = sb_excerpt (what);

  add (report, page, shown, 1);
}

void
sb_report_remark (SbReport *report, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list args;

  va_start (args, format);
  text = g_strdup_vprintf (format, args);
  va_end (args);

  if (*g_strstrip (text) != '\0' && strstr (report->remarks->str, text) == NULL)
    g_string_append_printf (report->remarks, "%s ", text);
}

void
sb_report_merge (SbReport *report, const SbReport *other, guint page)
{
  for (guint i = 0; i < other->omissions->len; i++)
    {
      const Omission *omission = other->omissions->pdata[i];

      add (report, page, omission->what, omission->count);
    }

  sb_report_remark (report, "%s", other->remarks->str);
}

static void
describe_omission (const Omission *omission, GString *out)
{
  const GArray *pages = omission->pages;

  g_string_append_printf (out, "%s (%" G_GINT64_FORMAT, omission->what, omission->count);
  for (guint i = 0; i < MIN (pages->len, MAX_PAGES_NAMED); i++)
    g_string_append_printf (out, ", %s%u",
                            i > 0            ? ""
                            : pages->len > 1 ? "on pages "
                                             : "on page ",
                            g_array_index (pages, guint, i));
  g_string_append (out, pages->len > MAX_PAGES_NAMED ? " and more)" : ")");
}

char *
sb_report_describe (const SbReport *report)
{
  GString *text = g_string_new (report->remarks->str);

  for (guint i = 0; i < report->omissions->len; i++)
    {
      g_string_append (text, i == 0 ? "Left out: " : "; ");
      describe_omission (report->omissions->pdata[i], text);
    }
  if (report->omissions->len > 0)
    g_string_append_c (text, '.');

  g_strchomp (text->str);
  return g_string_free (text, text->len == 0);
}

void
sb_report_write (const SbReport *report, GString *out)
{
  g_autofree char *message = sb_report_describe (report);

  sb_json_open (out, "omitted", '[');
  for (guint i = 0; i < report->omissions->len; i++)
    {
      const Omission *omission = report->omissions->pdata[i];

      sb_json_open (out, NULL, '{');
      sb_json_add_string (out, "what", omission->what);
      sb_json_add_int (out, "count", omission->count);
      sb_json_open (out, "pages", '[');
      for (guint j = 0; j < omission->pages->len; j++)
        sb_json_add_int (out, NULL, g_array_index (omission->pages, guint, j));
      sb_json_close (out, ']');
      sb_json_close (out, '}');
    }
  sb_json_close (out, ']');
  sb_json_add_string (out, "message", message);
}
