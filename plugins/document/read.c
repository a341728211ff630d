/* SPDX-License-Identifier: MIT */

#include "document/read.h"

#include "document/mail/mail.h"
#include "document/markup/markup.h"
#include "document/office/office.h"
#include "document/pdf/pdf.h"
#include "document/selection.h"
#include "document/table/table.h"

static gboolean
read_plain (SbDocument *document, GError **error)
{
  char *text = sb_source_decode (document->source, NULL, error);
  SbBlock *block;

  if (text == NULL)
    return FALSE;

  /* Its text is given as it is, control characters included. */
  block = sb_block_add (document->body, SB_BLOCK_PLAIN);
  g_free (block->text->str);
  *block->text = (GString){ text, strlen (text) };
  block->text->allocated_len = block->text->len + 1;
  return TRUE;
}

static gboolean
read_csv (SbDocument *document, GError **error)
{
  return (document->purpose <= SB_FOR_SEARCH ? read_plain : sb_sheets_read) (document, error);
}

static const struct
{
  SbReader *read;
  SbDescriber *describe;
} formats[] = {
  [SB_FORMAT_PDF] = { sb_pdf_read, sb_pdf_describe },
  [SB_FORMAT_IMAGE] = { sb_image_read, sb_image_describe },
  [SB_FORMAT_DOCX] = { sb_office_read, sb_office_describe },
  [SB_FORMAT_XLSX] = { sb_sheets_read, sb_office_describe },
  [SB_FORMAT_PPTX] = { sb_office_read, sb_office_describe },
  [SB_FORMAT_ODT] = { sb_office_read, sb_office_describe },
  [SB_FORMAT_ODS] = { sb_sheets_read, sb_office_describe },
  [SB_FORMAT_ODP] = { sb_office_read, sb_office_describe },
  [SB_FORMAT_DOC] = { sb_legacy_read },
  [SB_FORMAT_XLS] = { sb_legacy_read },
  [SB_FORMAT_PPT] = { sb_legacy_read },
  [SB_FORMAT_RTF] = { sb_legacy_read },
  [SB_FORMAT_EPUB] = { sb_epub_read, sb_epub_describe },
  [SB_FORMAT_EML] = { sb_mail_read, sb_mail_describe },
  [SB_FORMAT_HTML] = { sb_markup_read, sb_markup_describe },
  [SB_FORMAT_MARKDOWN] = { sb_markup_read, sb_markup_describe },
  [SB_FORMAT_CSV] = { read_csv },
  [SB_FORMAT_TEXT] = { read_plain },
};

/* A format without pages counts as one page. */
static gboolean
check_selection (const SbDocument *document, GError **error)
{
  g_autoptr (GArray) only = NULL;

  if (sb_document_get_page (document, 0) != document->body)
    return TRUE;

  only = sb_select_pages (document->source, 1, error);
  return only != NULL;
}

SbDocument *
sb_document_read (const SbSource *source, SbPurpose purpose, GError **error)
{
  g_autoptr (SbDocument) document = sb_document_new (source, purpose);

  document->read_inner = sb_document_read;
  return sb_source_check_readable (source, error) &&
                 formats[source->format].read (document, error) && check_selection (document, error)
             ? g_steal_pointer (&document)
             : NULL;
}

gboolean
sb_document_describe (const SbSource *source, GString *out, GError **error)
{
  SbDescriber *describe = formats[source->format].describe;

  return describe == NULL || describe (source, out, error);
}
