/* SPDX-License-Identifier: MIT */

/* Which part converts what. */

#include "document/markup/markup.h"
#include "document/office/office.h"
#include "document/pdf/pdf.h"
#include "document/table/table.h"

static gboolean
convert_to_text (const SbSource *source, const char *format, GError **error)
{
  g_autoptr (GPtrArray) pages = sb_text_read (source, error);
  g_autofree char *text = pages != NULL ? sb_text_join (pages) : NULL;

  if (text != NULL)
    sb_source_save_as (source, "txt", text, strlen (text));
  return text != NULL;
}

/* The first that fits is taken. */
static const struct
{
  const char *from;
  const char *to;
  SbConverter *convert;
} routes[] = {
  { "markdown", "pdf html docx", sb_markup_convert },
  { "text", "pdf", sb_markup_convert },
  { "html", "markdown", sb_markup_convert },
  { "image", "pdf", sb_image_convert },
  { "csv xlsx ods", "xlsx csv tsv", sb_table_convert },
  { "text markdown", "xlsx csv tsv", sb_table_convert },
  { "docx xlsx pptx odt ods odp doc xls ppt rtf html", "pdf", sb_office_convert },
  { "docx odt doc rtf", "html", sb_office_convert },
  { "odt doc rtf html", "docx", sb_office_convert },
  { "xls", "xlsx", sb_office_convert },
  { "pdf image docx xlsx pptx odt ods odp doc xls ppt rtf html markdown csv text", "text",
    convert_to_text },
};

static gboolean
has_word (const char *list, const char *word)
{
  g_auto (GStrv) words = g_strsplit (list, " ", -1);

  return g_strv_contains ((const char *const *) words, word);
}

static gboolean
convert_source (const SbSource *source, const char *format, GError **error)
{
  g_autoptr (GString) possible = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (routes); i++)
    if (has_word (routes[i].from, sb_format_name (source->format)))
      {
        if (has_word (routes[i].to, format))
          return routes[i].convert (source, format, error);
        g_string_append_printf (possible, "%s%s", possible->len > 0 ? " " : "", routes[i].to);
      }

  g_string_replace (possible, " ", ", ", 0);
  return sb_source_fail (source, error, "%s, which cannot become %s. It can become: %s.",
                         sb_format_name (source->format), format, possible->str);
}

gboolean
sb_method_convert (SbJob *job, GError **error)
{
  const char *given = sb_host->get_string (job->call, "format");
  const char *format = given != NULL ? given : "pdf";
  gboolean has_several = sb_json_get (job->options, "inputs").text != NULL;
  g_autoptr (SbSource) source = NULL;

  if (has_several == (sb_json_get (job->options, "input").text != NULL))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "Give input, or for several images, inputs.");
  if (has_several)
    return g_str_equal (format, "pdf")
               ? sb_images_convert (job, error)
               : sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "inputs can only become a PDF.");

  source = sb_source_open_input (job, error);
  return source != NULL && convert_source (source, format, error);
}
