/* SPDX-License-Identifier: MIT */

#include "document/pdf/ocr.h"

#include "base/cleanup.h"
#include "document/layout/lines.h"
#include "document/layout/scan.h"

#include <glob.h>

#define IMAGE_PATH "/tmp/ocr.pgm"

/* Of 100. Upright print gets about 90, and print on its side about 40. */
#define GOOD_CONFIDENCE 65

/* A word with less is marked. */
#define SURE_CONFIDENCE 60

/* In points. The page is scaled so that its lines are this high, as the layout expects. */
#define LINE_HEIGHT 12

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

/* A row of that table. */
typedef struct
{
  SbArea area;
  double confidence;
  const char *text;
} Token;

typedef struct
{
  SbPrint *print;
  gboolean is_japanese;
  double confidence, weight; /* summed over its words */
} Reading;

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

/* tesseract takes a file that is no image for a list of files, so it only ever gets ours. */
static char *
run_tesseract (const SbScan *scan, const char *language, GError **error)
{
  const char *argv[] = {
    find_program (),         IMAGE_PATH, "stdout", "-l", language, "--psm", "6", "-c",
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
needs_space (const char *before, const char *word, float gap, float height)
{
  int unspaced = sb_is_unspaced (g_utf8_get_char (word)) +
                 sb_is_unspaced (g_utf8_get_char (g_utf8_prev_char (before + strlen (before))));

  return unspaced == 0 || gap > height * (unspaced == 1 ? 0.45F : 1.2F);
}

/* Specks and the tops of large letters come out as lines of such signs. */
static gboolean
is_noise (const GArray *tokens)
{
  for (guint i = 0; i < tokens->len; i++)
    {
      const char *text = g_array_index (tokens, Token, i).text;

      if (text[strspn (text, "=_-~|.,'`")] != '\0')
        return FALSE;
    }

  return TRUE;
}

/* The Japanese model knows the yen sign by its old code, a backslash, and takes many a comma for a
 * point. Yen have no such fractions, but that is a guess, so the amount is marked. */
static void
mend_yen (Reading *reading, SbWord *word)
{
  static GRegex *grouped;
  g_autofree char *text = NULL;

  if (!reading->is_japanese || word->text[0] != '\\' || !g_ascii_isdigit (word->text[1]))
    return;

  text = g_strconcat ("¥", word->text + 1, NULL);
  if (strchr (text, '.') != NULL &&
      g_regex_match (sb_regex_once (&grouped, "\\A¥\\d{1,3}([.,]\\d{3})+-?\\z"), text, 0, NULL))
    {
      g_strdelimit (text, ".", ',');
      word->style = SB_STYLE_DOUBTFUL;
    }
  word->text = g_string_chunk_insert (reading->print->strings, text);
}

/* Words take the height of their line, since their own depends on which letters they have. */
static void
add_line (Reading *reading, const GArray *tokens, SbArea line)
{
  SbWord *last = NULL;

  if (is_noise (tokens))
    return;

  for (guint i = 0; i < tokens->len; i++)
    {
      const Token *token = &g_array_index (tokens, Token, i);
      SbArea area = { token->area.left, line.top, token->area.right, line.bottom };

      /* The boxes of Japanese words overlap, and may be out of order. */
      if (last != NULL && sb_get_lean (g_utf8_get_char (token->text)) >= 0 &&
          sb_get_lean (g_utf8_get_char (last->text)) >= 0)
        {
          area.left = MAX (area.left, last->area.left + 1);
          area.right = MAX (area.right, area.left + 1);
          last->has_space = needs_space (last->text, token->text, area.left - last->area.right,
                                         sb_area_height (line));
          if (!last->has_space || last->area.right > area.left)
            last->area.right = area.left;
        }

      last = sb_print_add_word (reading->print, area, token->text, -1);
      last->is_logical = TRUE;
      last->style = token->confidence < SURE_CONFIDENCE ? SB_STYLE_DOUBTFUL : 0;
      mend_yen (reading, last);
      reading->confidence += token->confidence * (double) strlen (token->text);
      reading->weight += (double) strlen (token->text);
    }
}

static void
read_table (const char *table, Reading *reading)
{
  g_auto (GStrv) rows = g_strsplit (table, "\n", -1);
  g_autoptr (GArray) tokens = g_array_new (FALSE, FALSE, sizeof (Token));
  SbArea line = { 0 };

  for (char **row = rows; *row != NULL; row++)
    {
      g_auto (GStrv) cells = g_strsplit (*row, "\t", N_COLUMNS);
      float n[TEXT];
      Token token;

      if (g_strv_length (cells) != N_COLUMNS)
        continue;
      for (int i = 0; i < TEXT; i++)
        n[i] = (float) g_ascii_strtod (cells[i], NULL);

      token = (Token){ { n[LEFT], n[TOP], n[LEFT] + n[WIDTH], n[TOP] + n[HEIGHT] },
                       n[CONFIDENCE],
                       g_strstrip (strrchr (*row, '\t') + 1) };
      if (n[LEVEL] == LEVEL_WORD && *token.text != '\0')
        g_array_append_val (tokens, token);
      if (n[LEVEL] == LEVEL_LINE)
        {
          add_line (reading, tokens, line);
          g_array_set_size (tokens, 0);
          line = token.area;
        }
    }

  add_line (reading, tokens, line);
}

/* From pixels to about points. */
static void
normalize (SbPrint *print)
{
  g_autoptr (GArray) heights = g_array_new (FALSE, FALSE, sizeof (float));
  int balance = 0;

  for (guint i = 0; i < print->words->len; i++)
    {
      const SbWord *word = &g_array_index (print->words, SbWord, i);
      float height = MAX (sb_area_height (word->area), 1);

      g_array_append_val (heights, height);
      balance += sb_get_lean (g_utf8_get_char (word->text));
    }

  g_array_sort (heights, sb_compare_floats);
  if (heights->len > 0)
    sb_print_scale (print, LINE_HEIGHT / g_array_index (heights, float, heights->len / 2));
  sb_print_join_rules (print);
  print->is_right_to_left = balance < 0;
}

static SbPrint *
read_turned (GdkPixbuf *flat, int angle, const char *language, double *confidence, GError **error)
{
  g_autoptr (GdkPixbuf) turned =
      angle == 0 ? g_object_ref (flat) : gdk_pixbuf_rotate_simple (flat, angle);
  g_autoptr (SbScan) scan = sb_scan_new (turned);
  g_autoptr (SbPrint) print = sb_print_new ();
  g_autofree char *table = NULL;
  Reading reading = { print, strstr (language, "jpn") != NULL };

  sb_scan_straighten (scan);
  sb_scan_lift_rules (scan, print);
  if ((table = run_tesseract (scan, language, error)) == NULL)
    return NULL;

  read_table (table, &reading);
  normalize (print);
  *confidence = reading.weight > 0 ? reading.confidence / reading.weight : 0;
  return g_steal_pointer (&print);
}

/* A page may have gone into the scanner any way round. */
SbPrint *
sb_ocr_read (GdkPixbuf *flat, const char *language, gboolean *is_doubtful, GError **error)
{
  g_autoptr (SbPrint) best = NULL;
  double confidence = 0;

  for (int angle = 0; angle < 360 && confidence < GOOD_CONFIDENCE; angle += 90)
    {
      g_autoptr (SbPrint) print = read_turned (flat, angle, language, &confidence, error);

      if (print == NULL)
        return NULL;

      if (angle == 0 || confidence >= GOOD_CONFIDENCE)
        {
          g_clear_pointer (&best, sb_print_free);
          best = g_steal_pointer (&print);
        }

      /* Without a trace of text both ways, the other two are not worth their time. */
      if (angle == 90 && best->words->len == 0 && confidence == 0)
        break;
    }

  *is_doubtful = confidence < GOOD_CONFIDENCE;
  return g_steal_pointer (&best);
}
