/* SPDX-License-Identifier: MIT */

#include "document/pdf/ocr.h"

#include "base/cleanup.h"
#include "document/layout/scan.h"
#include "document/layout/tokens.h"

#include <glob.h>

/* Of 100. Upright print gets about 90, and print on its side about 40. */
#define GOOD_CONFIDENCE 65
#define CLEAN_CONFIDENCE 82

/* The ways in which tesseract can divide a page. */
#define AS_COLUMN "4"
#define AS_VERTICAL_BLOCK "5"
#define AS_BLOCK "6"

#define TABLE_RULES 2

static const char *
find_program (void)
{
  static const char *const paths[] = { "/usr/bin/tesseract", "/usr/local/bin/tesseract" };

  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    if (g_file_test (paths[i], G_FILE_TEST_IS_EXECUTABLE))
      return paths[i];

  return NULL;
}

/* The folders are those of Debian, Fedora, Arch and a build from source. */
static gboolean
has_language (const char *name)
{
  g_autofree char *pattern = g_strdup_printf (
      "/usr/{share/tesseract-ocr/*,share/tesseract,share,local/share}/tessdata/%s.traineddata",
      name);
  glob_t found;
  gboolean exists = glob (pattern, GLOB_BRACE, NULL, &found) == 0;

  globfree (&found);
  return exists;
}

char *
sb_ocr_find_language (const SbSource *source, GError **error)
{
  const char *language = sb_host->get_string (source->job->call, "language");
  g_autoptr (GString) missing = g_string_new (NULL);
  g_auto (GStrv) names = NULL;

  if (language == NULL)
    language = has_language ("eng") == has_language ("jpn") ? "jpn+eng"
               : has_language ("eng")                       ? "eng"
                                                            : "jpn";
  if (!g_regex_match_simple ("\\A([a-z]{3}(_[a-z]+)*)(\\+(?1))*\\z", language, 0, 0))
    {
      sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
               "language takes codes of three letters, such as \"jpn\" or \"deu+eng\".");
      return NULL;
    }

  if (find_program () == NULL)
    g_string_append (missing, " tesseract-ocr");
  names = g_strsplit (language, "+", -1);
  for (char **name = names; *name != NULL; name++)
    if (!has_language (*name))
      g_string_append_printf (missing, " tesseract-ocr-%s", g_strdelimit (*name, "_", '-'));
  if (missing->len == 0)
    return g_strdup (language);

  sb_fail (error, SB_ERROR_NOT_FOUND,
           "Reading the pictures of text in %s needs OCR that is not installed. The user can add "
           "it with: sudo apt install%s",
           source->path, missing->str);
  return NULL;
}

static gboolean
is_vertical (const char *language)
{
  return strstr (language, "_vert") != NULL;
}

/* tesseract takes a file that is no image for a list of files, so it only ever gets ours. */
static char *
run_tesseract (const SbScan *scan, const char *language, const char *mode, GError **error)
{
  g_autofree char *path = g_strdup_printf ("/tmp/ocr-%p.pgm", (void *) g_thread_self ());
  const char *argv[] = {
    find_program (),         path, "stdout", "-l", language, "--psm", mode, "-c",
    "tessedit_create_tsv=1", NULL,
  };
  const char *envp[] = { "OMP_THREAD_LIMIT=1", NULL };
  g_autofree char *header = g_strdup_printf ("P5 %d %d 255\n", scan->width, scan->height);
  g_autoptr (GByteArray) image = g_byte_array_new ();
  g_autoptr (GError) problem = NULL;
  g_autofree char *table = NULL;
  int status;

  g_byte_array_append (image, (guint8 *) header, strlen (header));
  g_byte_array_append (image, scan->pixels, scan->width * scan->height);
  if (g_file_set_contents_full (path, (char *) image->data, image->len, G_FILE_SET_CONTENTS_NONE,
                                0600, &problem) &&
      g_spawn_sync (NULL, (char **) argv, (char **) envp, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                    &table, NULL, &status, &problem))
    g_spawn_check_wait_status (status, &problem);
  g_unlink (path);

  if (problem == NULL)
    return g_utf8_make_valid (table, -1);

  sb_fail (error, SB_ERROR_INTERNAL, "OCR failed: %s.", problem->message);
  return NULL;
}

static GArray *
recognize (const SbScan *scan, const char *language, const char *mode, SbPrint *print,
           GError **error)
{
  g_autofree char *table = run_tesseract (scan, language, mode, error);

  return table != NULL ? sb_tokens_parse (table, print->strings) : NULL;
}

/* As a column, a table may lose cells. As a block, a picture gives nonsense. So a page with rules
 * is tried as a block without them, and that is kept if it reads well. A page that is turned on
 * trial gets only that one try. */
static GArray *
recognize_page (SbScan *scan, const char *language, gboolean is_turned, SbPrint *print,
                GError **error)
{
  g_autoptr (SbScan) untouched = sb_scan_copy (scan);
  g_autoptr (GArray) block = NULL;
  g_autoptr (GArray) column = NULL;

  sb_scan_lift_rules (scan, print);
  if (is_vertical (language))
    return recognize (scan, language, AS_VERTICAL_BLOCK, print, error);
  if (print->across->len < TABLE_RULES)
    return recognize (scan, language, AS_COLUMN, print, error);

  block = recognize (scan, language, AS_BLOCK, print, error);
  if (block == NULL || is_turned || sb_tokens_measure_confidence (block) >= CLEAN_CONFIDENCE)
    return g_steal_pointer (&block);

  column = recognize (untouched, language, AS_COLUMN, print, error);
  return column != NULL &&
                 sb_tokens_measure_confidence (block) > sb_tokens_measure_confidence (column)
             ? g_steal_pointer (&block)
             : g_steal_pointer (&column);
}

/* Given Japanese and another language, tesseract may be sure that 合計 is "Bat". So on a Japanese
 * page, the lines with such words are read again as Japanese alone. This changes @scan. */
static gboolean
reconsider (SbScan *scan, GArray *tokens, SbPrint *print, GError **error)
{
  g_autofree gboolean *is_kept = g_new0 (gboolean, scan->height);
  g_autoptr (GArray) second = NULL;
  gboolean has_any = FALSE;

  for (guint i = 0; i < tokens->len; i++)
    {
      const SbToken *token = &g_array_index (tokens, SbToken, i);

      if (!sb_token_is_latin (token))
        continue;

      for (int y = MAX ((int) token->line.top - 2, 0);
           y < MIN ((int) token->line.bottom + 2, scan->height); y++)
        is_kept[y] = has_any = TRUE;
    }
  if (!has_any)
    return TRUE;

  for (int y = 0; y < scan->height; y++)
    if (!is_kept[y])
      memset (scan->pixels + (gsize) y * scan->width, scan->paper, scan->width);
  if ((second = recognize (scan, "jpn", AS_BLOCK, print, error)) != NULL)
    sb_tokens_prefer_japanese (tokens, second, print->strings);
  return second != NULL;
}

void
sb_reading_free (SbReading *reading)
{
  sb_print_free (reading->print);
  g_free (reading);
}

/* From the pixels of @flat, once it is turned against the clock by @angle, to its own. */
static cairo_matrix_t
turn_back (GdkPixbuf *flat, int angle)
{
  double width = gdk_pixbuf_get_width (flat), height = gdk_pixbuf_get_height (flat);
  const cairo_matrix_t ways[] = {
    { 1, 0, 0, 1, 0, 0 },
    { 0, 1, -1, 0, width, 0 },
    { -1, 0, 0, -1, width, height },
    { 0, -1, 1, 0, 0, height },
  };

  return ways[angle / 90];
}

static SbScan *
prepare (GdkPixbuf *flat, int angle, cairo_matrix_t *to_picture)
{
  g_autoptr (GdkPixbuf) turned =
      angle == 0 ? g_object_ref (flat) : gdk_pixbuf_rotate_simple (flat, angle);
  SbScan *scan = sb_scan_new (turned);
  cairo_matrix_t tilt = sb_scan_straighten (scan), turn = turn_back (flat, angle);

  cairo_matrix_multiply (to_picture, &tilt, &turn);
  return scan;
}

static SbReading *
read_turned (GdkPixbuf *flat, int angle, const char *language, double *confidence, GError **error)
{
  cairo_matrix_t to_scan, to_picture;
  g_autoptr (SbScan) scan = prepare (flat, angle, &to_picture);
  g_autoptr (SbPrint) print = sb_print_new ();
  g_autoptr (GArray) tokens = recognize_page (scan, language, angle != 0, print, error);
  gboolean has_japanese = strstr (language, "jpn") != NULL;
  SbReading *reading;

  if (tokens == NULL)
    return NULL;

  if (!is_vertical (language))
    sb_tokens_close_gaps (tokens, scan);
  *confidence = sb_tokens_measure_confidence (tokens);
  if (has_japanese && strchr (language, '+') != NULL && !is_vertical (language) &&
      *confidence >= GOOD_CONFIDENCE && sb_tokens_are_japanese (tokens) &&
      !reconsider (scan, tokens, print, error))
    return NULL;

  to_scan = sb_tokens_add_words (tokens, has_japanese, is_vertical (language), print);
  reading = g_new (SbReading, 1);
  *reading = (SbReading){ g_steal_pointer (&print), .is_doubtful = *confidence < GOOD_CONFIDENCE };
  cairo_matrix_multiply (&reading->to_picture, &to_scan, &to_picture);
  return reading;
}

/* A page may have gone into the scanner any way round. */
SbReading *
sb_ocr_read (GdkPixbuf *flat, const char *language, GError **error)
{
  g_autoptr (SbReading) upright = NULL;

  for (int angle = 0; angle < 360; angle += 90)
    {
      double confidence;
      g_autoptr (SbReading) reading = read_turned (flat, angle, language, &confidence, error);

      if (reading == NULL || !reading->is_doubtful)
        return g_steal_pointer (&reading);
      if (angle == 0)
        upright = g_steal_pointer (&reading);

      /* Without a trace of text both ways, the other two are not worth their time. */
      if (angle == 90 && upright->print->words->len == 0 && confidence == 0)
        break;
    }

  return g_steal_pointer (&upright);
}
