/* SPDX-License-Identifier: MIT */

/* Writes the elements of a DOCX's parts. */

#include "document/markup/docx.h"

static void
open_element (SbDocx *docx, const char *name, va_list attributes)
{
  xmlTextWriterStartElement (docx->xml, (const xmlChar *) name);
  for (const char *key; (key = va_arg (attributes, const char *)) != NULL;)
    {
      const char *value = va_arg (attributes, const char *);
      g_autofree char *clean = g_strdup (value);

      /* XML has no way to write a control character. */
      for (char *p = clean; *p != '\0'; p++)
        if (g_ascii_iscntrl (*p))
          *p = ' ';
      xmlTextWriterWriteAttribute (docx->xml, (const xmlChar *) key, (const xmlChar *) clean);
    }
}

void
sb_docx_open (SbDocx *docx, const char *name, ...)
{
  va_list attributes;

  va_start (attributes, name);
  open_element (docx, name, attributes);
  va_end (attributes);
}

void
sb_docx_add (SbDocx *docx, const char *name, ...)
{
  va_list attributes;

  va_start (attributes, name);
  open_element (docx, name, attributes);
  va_end (attributes);
  sb_docx_close (docx, 1);
}

void
sb_docx_close (SbDocx *docx, guint count)
{
  while (count-- > 0)
    xmlTextWriterEndElement (docx->xml);
}

const char *
sb_docx_format_number (char buffer[24], gint64 number)
{
  g_snprintf (buffer, 24, "%" G_GINT64_FORMAT, number);
  return buffer;
}
