/* SPDX-License-Identifier: MIT */

#include "transcript.h"

#include <math.h>
#include <string.h>

#include "common/media/media.h"

/* Subtitlers' usual limits: two lines of 42 characters, for 7 s. */
#define MAX_CHARACTERS 84
#define MAX_DURATION_S 7

/* A pause this long ends a sentence, or a speaker's turn. */
#define PAUSE_S 0.3

/* How much longer a pause at the edge of a segment must be than one in its middle, to be
 * the better place for a cut. Without it, single words would be split off. */
#define EDGE_COST_S 0.15

static void
add_span (GString *out, double start, double end, const char *text)
{
  sb_json_add_seconds (out, "start", start);
  sb_json_add_seconds (out, "end", end);
  sb_json_add_string (out, "text", text);
}

static void
add_segment (SbTranscript *transcript, const SbWord *words, guint n_words)
{
  g_autoptr (GString) text = g_string_new (words[0].text);
  GString *out = transcript->segments;

  for (guint i = 1; i < n_words; i++)
    g_string_append_printf (text, " %s", words[i].text);
  g_string_append_printf (transcript->text, "%s%s", transcript->text->len > 0 ? " " : "",
                          text->str);

  sb_json_open (out, NULL, '{');
  add_span (out, words[0].start, words[n_words - 1].end, text->str);
  sb_json_open (out, "words", '[');
  for (guint i = 0; i < n_words; i++)
    {
      sb_json_open (out, NULL, '{');
      add_span (out, words[i].start, words[i].end, words[i].text);
      sb_json_close (out, '}');
    }
  sb_json_close (out, ']');
  sb_json_close (out, '}');
}

static gboolean
fits_subtitle (const SbWord *words, guint n_words)
{
  gsize length = n_words - 1;

  for (guint i = 0; i < n_words; i++)
    length += strlen (words[i].text);
  return length <= MAX_CHARACTERS && words[n_words - 1].end - words[0].start <= MAX_DURATION_S;
}

/* Returns the index of the word that is to start the second part. */
static guint
find_cut (const SbWord *words, guint n_words)
{
  double best = -INFINITY;
  guint cut = 1;

  for (guint i = 1; i < n_words; i++)
    {
      double score = words[i].start - words[i - 1].end - EDGE_COST_S * fabs (2.0 * i / n_words - 1);

      if (score > best)
        {
          best = score;
          cut = i;
        }
    }

  return cut;
}

static guint
count_up_to_pause (const SbWord *words, guint n_words)
{
  guint n = 1;

  while (n < n_words && words[n].start - words[n - 1].end < PAUSE_S)
    n++;
  return n;
}

void
sb_transcript_add (SbTranscript *transcript, const SbWord *words, guint n_words)
{
  for (guint n; n_words > 0; words += n, n_words -= n)
    {
      n = count_up_to_pause (words, n_words);
      while (n > 1 && !fits_subtitle (words, n))
        n = find_cut (words, n);
      add_segment (transcript, words, n);
    }
}
