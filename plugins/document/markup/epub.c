/* SPDX-License-Identifier: MIT */

/* An EPUB is a ZIP of HTML files. Each of them, in reading order, is a page. */

#include "document/markup/markup.h"
#include "document/markup/read.h"
#include "document/open.h"
#include "document/package.h"
#include "document/selection.h"

typedef struct
{
  SbPackage *package;
  char *index; /* the part that describes the book */
  char *title, *author;
  GHashTable *parts;     /* by id */
  GHashTable *encrypted; /* parts */
  GPtrArray *spine;      /* ids */
  GHashTable *sheets;    /* by part, since many chapters share one */
  const char *chapter;   /* the part being read */
} Book;

static void
book_clear (Book *book)
{
  g_clear_pointer (&book->package, sb_package_free);
  g_free (book->index);
  g_free (book->title);
  g_free (book->author);
  g_clear_pointer (&book->parts, g_hash_table_unref);
  g_clear_pointer (&book->encrypted, g_hash_table_unref);
  g_clear_pointer (&book->sheets, g_hash_table_unref);
  g_clear_pointer (&book->spine, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Book, book_clear)

/* The part that @url names, seen from the part @base. */
static char *
resolve_url (const char *url, const char *base)
{
  g_autofree char *name = g_uri_unescape_string (url, NULL);
  g_autofree char *folder = g_strconcat ("/", base, "/..", NULL);
  g_autofree char *path = g_canonicalize_filename (name != NULL ? name : url, folder);

  return g_utf8_make_valid (path + strspn (path, "/"), -1);
}

/* Returns: (nullable): the same for the element's @attribute. */
static char *
resolve (xmlTextReader *reader, const char *attribute, const char *base)
{
  g_autofree char *url = sb_xml_get_attribute (reader, attribute);

  return url != NULL ? resolve_url (url, base) : NULL;
}

static gboolean
find_index (xmlTextReader *reader, gpointer user_data, GError **error)
{
  Book *book = user_data;

  if (book->index == NULL && sb_xml_is_start (reader, "rootfile"))
    book->index = resolve (reader, "full-path", "");
  return TRUE;
}

static gboolean
note_encrypted (xmlTextReader *reader, gpointer user_data, GError **error)
{
  char *part = sb_xml_is_start (reader, "CipherReference") ? resolve (reader, "URI", "") : NULL;

  if (part != NULL)
    g_hash_table_add (((Book *) user_data)->encrypted, part);
  return TRUE;
}

static void
read_fact (xmlTextReader *reader, char **fact)
{
  xmlChar *text = *fact == NULL ? xmlTextReaderReadString (reader) : NULL;

  if (text != NULL)
    *fact = g_strstrip (g_strdup ((const char *) text));
  xmlFree (text);
}

static gboolean
read_index (xmlTextReader *reader, gpointer user_data, GError **error)
{
  Book *book = user_data;
  char *id;

  if (sb_xml_is_start (reader, "title"))
    read_fact (reader, &book->title);
  else if (sb_xml_is_start (reader, "creator"))
    read_fact (reader, &book->author);
  else if (sb_xml_is_start (reader, "item") && (id = sb_xml_get_attribute (reader, "id")) != NULL)
    g_hash_table_insert (book->parts, id, resolve (reader, "href", book->index));
  else if (sb_xml_is_start (reader, "itemref") &&
           (id = sb_xml_get_attribute (reader, "idref")) != NULL)
    g_ptr_array_add (book->spine, id);

  return TRUE;
}

static gboolean
open_book (const SbSource *source, Book *book, GError **error)
{
  const char *encryption = "META-INF/encryption.xml";

  book->parts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  book->encrypted = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  book->sheets =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) sb_style_sheet_free);
  book->spine = g_ptr_array_new_with_free_func (g_free);
  if ((book->package = sb_package_open (source, error)) == NULL ||
      !sb_package_walk (book->package, "META-INF/container.xml", find_index, book, error) ||
      (sb_package_has (book->package, encryption) &&
       !sb_package_walk (book->package, encryption, note_encrypted, book, error)) ||
      (book->index != NULL &&
       !sb_package_walk (book->package, book->index, read_index, book, error)))
    return FALSE;

  return book->spine->len > 0 ||
         sb_source_fail (source, error, "damaged: it lists no chapters. Get it again.");
}

/* A book whose sheet is missing or damaged can still be read. */
static SbStyleSheet *
load_sheet (const char *url, gpointer user_data)
{
  Book *book = user_data;
  g_autofree char *part = resolve_url (url, book->chapter);
  SbStyleSheet *sheet = g_hash_table_lookup (book->sheets, part);
  g_autoptr (GError) problem = NULL;
  g_autoptr (GBytes) bytes = NULL;
  g_autofree char *css = NULL;

  if (sheet != NULL || !sb_package_has (book->package, part))
    return sheet;

  bytes = sb_package_load (book->package, part, &problem);
  if (bytes != NULL)
    css = g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  sheet = sb_style_sheet_new (css != NULL ? css : "");
  g_hash_table_insert (book->sheets, g_steal_pointer (&part), sheet);
  return sheet;
}

static SbDocument *
read_content (const SbDocument *document, const SbSource *source, Book *book, GError **error)
{
  SbSheetLoader loader = { load_sheet, book };
  g_autoptr (SbDocument) chapter = NULL;
  g_autofree char *html = NULL;

  if (source->format != SB_FORMAT_HTML)
    return document->read_inner (source, document->purpose, error);

  chapter = sb_document_new (source, document->purpose);
  html = sb_markup_decode_html (source, error);
  return html != NULL && sb_markup_read_html (chapter, html, &loader, error)
             ? g_steal_pointer (&chapter)
             : NULL;
}

static gboolean
read_chapter (SbDocument *document, Book *book, guint number, GError **error)
{
  const char *part = g_hash_table_lookup (book->parts, book->spine->pdata[number - 1]);
  SbBlock *page = sb_document_add_page (document, number);
  g_autoptr (GBytes) bytes = NULL;
  g_autofree char *name = NULL;
  g_autoptr (SbSource) source = NULL;
  SbDocument *chapter;

  if (part == NULL)
    return sb_source_fail (document->source, error,
                           "damaged: its chapter %u is missing. Get it again.", number);
  if (g_hash_table_contains (book->encrypted, part))
    return sb_source_fail (document->source, error,
                           "protected with DRM. Only a copy without that can be read.");
  if ((bytes = sb_package_load (book->package, part, error)) == NULL)
    return FALSE;
  if (g_bytes_get_size (bytes) == 0)
    return TRUE;

  name = g_strconcat (document->source->path, "/", part, ".html", NULL);
  if ((source = sb_source_open_part (document->source, name, bytes, NULL, error)) == NULL)
    return FALSE;

  book->chapter = part;
  if ((chapter = read_content (document, source, book, error)) != NULL)
    sb_document_adopt (document, page, chapter, number);
  return chapter != NULL;
}

gboolean
sb_epub_read (SbDocument *document, GError **error)
{
  g_autoptr (GArray) numbers = NULL;
  g_auto (Book) book = { NULL };

  if (!open_book (document->source, &book, error) ||
      (numbers = sb_select_pages (document->source, book.spine->len, error)) == NULL)
    return FALSE;

  for (guint i = 0; i < numbers->len; i++)
    if (!read_chapter (document, &book, g_array_index (numbers, guint, i), error))
      return FALSE;

  return TRUE;
}

gboolean
sb_epub_describe (const SbSource *source, GString *out, GError **error)
{
  g_auto (Book) book = { NULL };

  if (!open_book (source, &book, error))
    return FALSE;

  sb_json_add_string (out, "title", book.title);
  sb_json_add_string (out, "author", book.author);
  sb_json_add_int (out, "pages", book.spine->len);
  return TRUE;
}
