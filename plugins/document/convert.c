/* SPDX-License-Identifier: MIT */

/* Which part converts what. */

#include "document/input.h"
#include "document/markup/markup.h"
#include "document/office/office.h"
#include "document/pdf/pdf.h"
#include "document/table/table.h"
#include "document/text.h"

/* The first that fits is taken. */
static const struct
{
  const char *from; /* NULL for any */
  const char *to;
  SbConverter *convert;
} routes[] = {
  { "markdown", "pdf html docx", sb_markup_convert },
  { "text", "pdf", sb_markup_convert },
  { "image", "pdf", sb_image_convert },
  { "csv xlsx ods", "xlsx csv tsv", sb_table_convert },
  { "text markdown", "xlsx csv tsv", sb_table_convert },
  { "docx xlsx pptx odt ods odp doc xls ppt rtf html", "pdf", sb_office_convert },
  { "docx odt doc rtf", "html", sb_office_convert },
  { "odt doc rtf html", "docx", sb_office_convert },
  { "xls", "xlsx", sb_office_convert },
  { NULL, "markdown text", sb_text_convert },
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
    if (routes[i].from == NULL || has_word (routes[i].from, sb_format_name (source->format)))
      {
        if (has_word (routes[i].to, format) && routes[i].convert != sb_text_convert &&
            sb_json_get (source->job->options, "pages").text != NULL)
          return sb_fail (
              error, SB_ERROR_INVALID_ARGUMENTS,
              "pages is only for Markdown and text. For a PDF, use extractPages afterwards.");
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
