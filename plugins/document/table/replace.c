/* SPDX-License-Identifier: MIT */

/* Each workbook that is saved here says in its ZIP's comment what it holds, and ends in a seal. So
 * a report that has not changed since can be told from one that a user has worked on, and can be
 * written again with its formulas and charts. Any other workbook is surveyed. */

#include "document/table/replace.h"

#include "base/cleanup.h"
#include "base/seal.h"
#include "document/open.h"
#include "document/table/formats.h"
#include "document/table/rows.h"
#include "document/table/survey.h"
#include "document/table/writer.h"

/* The comment is the label, the flags and the seal. */
#define COMMENT_PATTERN                                                                            \
  "Sunaba sheets=(\\d+) charts=(\\d+) formulas=([01]) formats=([01]) widths=([01]) [\\da-f]{64}\\z"
#define MAX_COMMENT_BYTES 160

/* A ZIP ends in this record, whose last two bytes are the length of the comment. */
#define END_RECORD "PK\5\6"
#define END_RECORD_BYTES 22

typedef struct
{
  guint n_sheets; /* 0 if LibreOffice made it, and nothing is known */
  guint n_charts;
  gboolean has_formulas, has_formats, has_widths;
  gboolean has_empty_sheet;
} Content;

static Content
get_content (const SbBook *book)
{
  Content content = { 0 };

  for (guint i = 0; book != NULL && i < book->sheets->len; i++)
    {
      const SbSheet *sheet = book->sheets->pdata[i];

      if (!sb_book_takes (book, sheet))
        continue;
      content.n_sheets++;
      content.n_charts += sb_json_count (sheet->layout.charts);
      content.has_formulas |= sb_sheet_has_formulas (sheet);
      content.has_formats |= sb_sheet_has_formats (sheet);
      content.has_widths |= sb_json_count (sheet->layout.widths) > 0;
      content.has_empty_sheet |= sb_sheet_lacks_rows (sheet);
    }

  return content;
}

static char *
make_label (const Content *content)
{
  return g_strdup_printf ("Sunaba sheets=%u charts=%u", content->n_sheets, content->n_charts);
}

static guint
fetch_number (const GMatchInfo *match, int group)
{
  g_autofree char *text = g_match_info_fetch (match, group);

  return g_ascii_strtoull (text, NULL, 10);
}

/* Returns FALSE unless @source is as it was saved here. */
static gboolean
read_comment (const SbSource *source, Content *content)
{
  g_autoptr (GRegex) regex = g_regex_new (COMMENT_PATTERN, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *label = NULL;
  gsize size;
  const char *data = g_bytes_get_data (source->bytes, &size);
  gsize length = MIN (size, MAX_COMMENT_BYTES);

  if (!g_regex_match_full (regex, data + size - length, (gssize) length, 0, 0, &match, NULL))
    return FALSE;

  *content =
      (Content){ fetch_number (match, 1), fetch_number (match, 2), fetch_number (match, 3) != 0,
                 fetch_number (match, 4) != 0, fetch_number (match, 5) != 0 };
  label = make_label (content);
  return sb_seal_matches (source->fd, label);
}

static void
write_sealed (sunaba_output *output, GBytes *workbook, const Content *content)
{
  g_autofree char *label = make_label (content);
  g_autoptr (GChecksum) seal = sb_seal_start (label);
  g_autoptr (GString) tail = g_string_new (NULL);
  gsize size;
  const guchar *data = g_bytes_get_data (workbook, &size);

  if (size >= END_RECORD_BYTES && memcmp (data + size - END_RECORD_BYTES, END_RECORD, 4) == 0)
    {
      g_string_printf (tail, "%s formulas=%d formats=%d widths=%d ", label, content->has_formulas,
                       content->has_formats, content->has_widths);
      g_string_prepend_len (tail, (const char[]){ (char) (tail->len + SB_SEAL_LENGTH), 0 }, 2);
      size -= 2;
      g_checksum_update (seal, data, (gssize) size);
      g_checksum_update (seal, (const guchar *) tail->str, (gssize) tail->len);
      g_string_append (tail, g_checksum_get_string (seal));
    }

  sb_host->write_output (output, data, size, -1);
  sb_host->write_output (output, tail->str, tail->len, -1);
}

static gboolean
is_code (gpointer place, gpointer text, gpointer code)
{
  return g_str_equal (text, code);
}

static gboolean
writes_code (const SbBook *book, char *code)
{
  for (guint i = 0; book != NULL && i < book->sheets->len; i++)
    {
      const SbSheet *sheet = book->sheets->pdata[i];
      SbJson value;

      for (SbJsonIter iter = sb_json_iter (sheet->layout.formats);
           sb_json_next (&iter, NULL, &value);)
        if (sb_json_equals (value, code))
          return TRUE;
      if (g_hash_table_find (sheet->displays, is_code, code) != NULL)
        return TRUE;
    }

  return FALSE;
}

static void
note_lost_codes (SbSurvey *survey, const SbBook *book)
{
  GHashTableIter iter;
  gpointer code;

  for (g_hash_table_iter_init (&iter, survey->codes); g_hash_table_iter_next (&iter, &code, NULL);)
    sb_survey_note (survey, writes_code (book, code) ? NULL : "number formats");
}

/* A report that has no rows today lacks what is in their cells. */
static void
note_lost_content (SbSurvey *survey, const Content *old, const Content *new)
{
  if (old->has_formulas && !new->has_formulas && !new->has_empty_sheet)
    sb_survey_note (survey, "formulas");
  if (old->n_charts > new->n_charts)
    sb_survey_note (survey, "charts");
  if (old->has_formats && !new->has_formats && !new->has_empty_sheet)
    sb_survey_note (survey, "number formats");
}

/* The only sheet is the table that is being replaced, whatever it is called. */
static char *
list_losses (const SbSurvey *survey, const SbBook *book)
{
  GString *list = g_string_new (NULL);

  for (guint i = 0; survey->sheets->len > 1 && i < survey->sheets->len; i++)
    {
      const char *name = survey->sheets->pdata[i];
      const SbSheet *kept = book != NULL ? sb_book_find_sheet (book, name, NULL) : NULL;

      if (kept == NULL || !sb_book_takes (book, kept))
        g_string_append_printf (list, "%sthe sheet \"%s\"", list->len > 0 ? ", " : "", name);
    }
  for (guint i = 0; i < survey->features->len; i++)
    g_string_append_printf (list, "%s%s", list->len > 0 ? ", " : "",
                            (char *) survey->features->pdata[i]);

  return g_string_free (list, FALSE);
}

/* Returns: what replacing @source would lose, which may be "". */
static char *
find_losses (const SbSource *source, const SbBook *book, const Content *new, GError **error)
{
  g_autoptr (SbSurvey) survey = NULL;
  Content old = { 0 };
  gboolean is_ours = read_comment (source, &old);

  if (source->format == SB_FORMAT_CSV || source->format == SB_FORMAT_TEXT ||
      (is_ours && old.n_sheets == 0 && new->n_sheets == 0))
    return g_strdup ("");
  if (source->format != SB_FORMAT_XLSX)
    {
      sb_source_fail (source, error,
                      source->format == SB_FORMAT_LOCKED ? "protected with a password."
                                                         : "no XLSX.");
      return NULL;
    }

  is_ours &= old.n_sheets > 0;
  if ((survey = sb_survey_take (source, is_ours, error)) == NULL)
    return NULL;

  if (is_ours)
    note_lost_content (survey, &old, new);
  if ((is_ours ? old.has_widths : survey->has_widths) && !new->has_widths)
    sb_survey_note (survey, "column widths");
  note_lost_codes (survey, book);
  return list_losses (survey, book);
}

static gboolean
fail_unknown (const char *path, const char *reason, GError **error)
{
  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "%s exists, and what replacing it would lose cannot be told. Choose another "
                  "output, or give overwrite: true. The reason: %s",
                  path, reason);
}

static gboolean
check_replaced (SbJob *job, const SbBook *book, const Content *content, GError **error)
{
  const char *path = sb_host->get_string (job->call, "output");
  g_autofree char *label = make_label (content), *losses = NULL;
  g_autoptr (GError) problem = NULL;
  g_autoptr (SbSource) source = NULL;
  g_autofd int fd = sb_host->open_replaced (job->call, label);

  if (fd < 0)
    return errno == ENOENT || fail_unknown (path, g_strerror (errno), error);
  if (lseek (fd, 0, SEEK_END) == 0)
    return TRUE;

  if ((source = sb_source_open_fd (job, path, g_steal_fd (&fd), &problem)) == NULL ||
      (losses = find_losses (source, book, content, &problem)) == NULL)
    return fail_unknown (path, problem->message, error);

  return *losses == '\0' ||
         sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "%s was not replaced, since it holds more than would be written: %s. To change "
                  "it and keep those, use document.editWorkbook. To replace it all the same, give "
                  "overwrite: true.",
                  path, losses);
}

gboolean
sb_workbook_save (SbJob *job, const char *name, GBytes *workbook, const SbBook *book,
                  GError **error)
{
  Content content = get_content (book);

  if (sb_host->get_string (job->call, "output") != NULL &&
      !sb_option_is_true (job->options, "overwrite") &&
      !check_replaced (job, book, &content, error))
    return FALSE;

  write_sealed (sb_host->create_output (job->call, name), workbook, &content);
  return TRUE;
}
