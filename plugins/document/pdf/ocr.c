/* SPDX-License-Identifier: MIT */

#include "document/pdf/ocr.h"

#include "base/cleanup.h"
#include "document/pdf/layout.h"
#include "document/pdf/picture.h"

#include <glob.h>

#define PROGRAM "/usr/bin/tesseract"
#define IMAGE_PATH "/tmp/ocr.pgm"

/* Of 100. Upright print gets about 90, and print on its side about 40. */
#define GOOD_CONFIDENCE 65

/* The columns of tesseract's table, and the levels of its rows. */
enum
{
  LEVEL,
  LEFT = 6,
  TOP,
  WIDTH,
  HEIGHT,
  CONFIDENCE,
  TEXT,
  N_COLUMNS,
};

enum
{
  LEVEL_LINE = 4,
  LEVEL_WORD,
};

typedef struct
{
  char *text;
  double confidence;
} Reading;

static gboolean
has_language (const char *name)
{
  g_autofree char *pattern =
      g_strdup_printf ("/usr/share/tesseract-ocr/*/tessdata/%s.traineddata", name);
  glob_t found;
  gboolean exists = glob (pattern, 0, NULL, &found) == 0;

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

  if (!g_file_test (PROGRAM, G_FILE_TEST_IS_EXECUTABLE))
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

/* tesseract takes a file that is no image for a list of files, so it only ever gets ours. */
static char *
run_tesseract (GdkPixbuf *flat, const char *language, GError **error)
{
  const char *argv[] = {
    PROGRAM, IMAGE_PATH, "stdout", "-l", language, "--psm", "4", "-c", "tessedit_create_tsv=1",
    NULL,
  };
  const char *envp[] = { "OMP_THREAD_LIMIT=1", NULL };
  g_autofree char *header =
      g_strdup_printf ("P5 %d %d 255\n", gdk_pixbuf_get_width (flat), gdk_pixbuf_get_height (flat));
  g_autoptr (GByteArray) image = g_byte_array_new ();
  g_autoptr (GError) problem = NULL;
  g_autofree char *table = NULL;
  int status;

  g_byte_array_append (image, (guint8 *) header, strlen (header));
  sb_picture_pack (flat, TRUE, image);
  if (g_file_set_contents_full (IMAGE_PATH, (char *) image->data, image->len,
                                G_FILE_SET_CONTENTS_NONE, 0600, &problem) &&
      g_spawn_sync (NULL, (char **) argv, (char **) envp, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                    &table, NULL, &status, &problem))
    g_spawn_check_wait_status (status, &problem);
  g_unlink (IMAGE_PATH);

  if (problem == NULL)
    return g_utf8_make_valid (table, -1);

  sb_fail (error, SB_ERROR_INTERNAL, "OCR failed: %s. With ocr: false, it is left out.",
           problem->message);
  return NULL;
}

/* tesseract makes words of Japanese characters, and of the digits among them. */
static gboolean
needs_space (const GString *before, const char *word, double gap, double height)
{
  int unspaced =
      sb_layout_is_unspaced (g_utf8_get_char (word)) +
      sb_layout_is_unspaced (g_utf8_get_char (g_utf8_prev_char (before->str + before->len)));

  return unspaced == 0 || (unspaced == 1 && gap > height * 0.45);
}

static void
end_piece (SbPiece *piece, GString *words, GStringChunk *texts, GArray *pieces)
{
  if (words->len == 0)
    return;

  piece->text = g_string_chunk_insert (texts, words->str);
  piece->length = words->len;
  g_array_append_val (pieces, *piece);
  g_string_truncate (words, 0);
}

/* The pieces of a line take its middle, so that they stay together on a crooked scan. */
static Reading
read_table (const char *table)
{
  g_auto (GStrv) rows = g_strsplit (table, "\n", -1);
  g_autoptr (GArray) pieces = g_array_new (FALSE, FALSE, sizeof (SbPiece));
  g_autoptr (GStringChunk) texts = g_string_chunk_new (4096);
  g_autoptr (GString) words = g_string_new (NULL);
  double confidence = 0, weight = 0;
  SbPiece piece = { NULL };

  for (char **row = rows; *row != NULL; row++)
    {
      g_auto (GStrv) cells = g_strsplit (*row, "\t", N_COLUMNS);
      double n[TEXT];

      if (g_strv_length (cells) != N_COLUMNS)
        continue;
      for (int i = 0; i < TEXT; i++)
        n[i] = g_ascii_strtod (cells[i], NULL);

      if (n[LEVEL] == LEVEL_LINE || n[LEFT] - piece.right > piece.height * 1.2)
        end_piece (&piece, words, texts, pieces);
      if (n[LEVEL] == LEVEL_LINE)
        piece = (SbPiece){ .middle = n[TOP] + n[HEIGHT] / 2, .height = n[HEIGHT] };
      if (n[LEVEL] != LEVEL_WORD || *g_strstrip (cells[TEXT]) == '\0')
        continue;

      if (words->len == 0)
        piece.left = n[LEFT];
      else if (needs_space (words, cells[TEXT], n[LEFT] - piece.right, piece.height))
        g_string_append_c (words, ' ');
      g_string_append (words, cells[TEXT]);
      piece.right = MAX (piece.right, n[LEFT] + n[WIDTH]);
      confidence += n[CONFIDENCE] * (double) strlen (cells[TEXT]);
      weight += (double) strlen (cells[TEXT]);
    }

  end_piece (&piece, words, texts, pieces);
  return (Reading){ sb_layout_arrange (pieces), weight > 0 ? confidence / weight : 0 };
}

/* A page may have gone into the scanner any way round. */
char *
sb_ocr_read (GdkPixbuf *flat, const char *language, gboolean *is_doubtful, GError **error)
{
  g_autofree char *text = NULL;
  double confidence = 0;

  for (int angle = 0; angle < 360 && confidence < GOOD_CONFIDENCE; angle += 90)
    {
      g_autoptr (GdkPixbuf) turned =
          angle == 0 ? g_object_ref (flat) : gdk_pixbuf_rotate_simple (flat, angle);
      g_autofree char *table = run_tesseract (turned, language, error);
      Reading reading;

      if (table == NULL)
        return NULL;

      reading = read_table (table);
      if (angle == 0 || reading.confidence >= GOOD_CONFIDENCE)
        {
          g_free (text);
          text = g_steal_pointer (&reading.text);
          confidence = reading.confidence;
        }
      g_free (reading.text);

      /* Without a trace of text both ways, the other two are not worth their time. */
      if (angle == 90 && *text == '\0' && reading.confidence == 0)
        break;
    }

  *is_doubtful = confidence < GOOD_CONFIDENCE;
  return g_steal_pointer (&text);
}
