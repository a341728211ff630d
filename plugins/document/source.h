/* SPDX-License-Identifier: MIT */

/* An input, and what it turned out to be. */

#pragma once

#include "common/capability.h"

typedef enum
{
  SB_FORMAT_OTHER,
  SB_FORMAT_PDF,
  SB_FORMAT_IMAGE,

  /* ZIP packages. */
  SB_FORMAT_DOCX,
  SB_FORMAT_XLSX,
  SB_FORMAT_PPTX,
  SB_FORMAT_ODT,
  SB_FORMAT_ODS,
  SB_FORMAT_ODP,

  /* Only LibreOffice reads these. */
  SB_FORMAT_DOC,
  SB_FORMAT_XLS,
  SB_FORMAT_PPT,
  SB_FORMAT_RTF,

  SB_FORMAT_EPUB,
  SB_FORMAT_EML, /* a mail, or a web page that is saved as one */

  /* An Office or ODF file with a password. */
  SB_FORMAT_LOCKED,

  /* Text, told apart by the option `from`, the name and the content. */
  SB_FORMAT_HTML,
  SB_FORMAT_MARKDOWN,
  SB_FORMAT_CSV,
  SB_FORMAT_TEXT,
} SbFormat;

/* A format that is known, and not read. */
typedef struct
{
  const char *name;    /* such as "an XLSB workbook" */
  const char *way_out; /* a sentence */
  gboolean is_document;
} SbForeign;

typedef struct
{
  SbJob *job;
  char *path; /* for messages too */
  int fd;
  GBytes *bytes; /* mapped */
  SbFormat format;
  const char *encoding; /* the option, or NULL */
  guint depth; /* 0 unless it is a file inside another, to which `pages` and `from` do not apply */
  const char *extension;    /* what Office wants a package to be called, such as "xlsm", or NULL */
  const SbForeign *foreign; /* what an SB_FORMAT_OTHER is, or NULL */
} SbSource;

/* Refuses SB_FORMAT_OTHER and SB_FORMAT_LOCKED. */
gboolean sb_source_check_readable (const SbSource *source, GError **error);
void sb_source_free (SbSource *source);

/* As UTF-8 without a BOM. The encoding is the BOM's, @encoding, the option's, or UTF-8. */
char *sb_source_decode (const SbSource *source, const char *encoding, GError **error);

/* Fails with "PATH is …". */
gboolean sb_source_fail (const SbSource *source, GError **error, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* Writes the call's one output, which is named after @source. */
void sb_source_save_as (const SbSource *source, const char *extension, gconstpointer data,
                        gsize length);

/* Such as "docx". */
const char *sb_format_name (SbFormat format);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbSource, sb_source_free)
