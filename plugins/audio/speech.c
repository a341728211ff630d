/* SPDX-License-Identifier: MIT */

/* English speech to text, with PocketSphinx.
 *
 * It is most accurate when it gets an utterance whole, with little silence around it. So
 * the sound is gathered up to a pause, and decoded from there. */

#include <math.h>
#include <pocketsphinx.h>
#include <string.h>

#include "methods.h"
#include "transcript.h"

#define MODELS SB_SPEECH_MODELS "/en-us"

/* The model's own rate, and its frames, in which the lengths below are counted. */
#define RATE 16000
#define FRAME_SAMPLES 160
#define FRAMES_A_SECOND 100

#define QUIET_DB (-50)
#define MARGIN_FRAMES 20
#define PAUSE_FRAMES 50
#define MAX_UTTERANCE_FRAMES 2000

typedef struct
{
  ps_decoder_t *decoder;
  SbTranscript transcript;

  gint64 first_frame; /* of what is gathered */
  int n_frames;
  int n_quiet_frames; /* at its end */
  gint16 samples[MAX_UTTERANCE_FRAMES][FRAME_SAMPLES];
  float levels[MAX_UTTERANCE_FRAMES];
} Listener;

/* PocketSphinx 5 has taken in SphinxBase, and has other functions for its settings. */
#if __has_include(<pocketsphinx/err.h>)

static ps_config_t *
make_config (void)
{
  ps_config_t *config = ps_config_init (NULL);

  ps_config_set_str (config, "hmm", MODELS "/en-us");
  ps_config_set_str (config, "lm", MODELS "/en-us.lm.bin");
  ps_config_set_str (config, "dict", MODELS "/cmudict-en-us.dict");
  ps_config_set_bool (config, "dither", TRUE);
  ps_config_set_int (config, "seed", 1);
  return config;
}

#else

#include <sphinxbase/err.h>

static cmd_ln_t *
make_config (void)
{
  return cmd_ln_init (NULL, ps_args (), TRUE, "-hmm", MODELS "/en-us", "-lm",
                      MODELS "/en-us.lm.bin", "-dict", MODELS "/cmudict-en-us.dict",
                      "-remove_silence", "no", "-dither", "yes", "-seed", "1", NULL);
}

#endif

static ps_decoder_t *
get_decoder (GError **error)
{
  static ps_decoder_t *decoder;

  if (decoder == NULL)
    {
      err_set_logfp (NULL);
      decoder = ps_init (make_config ());
    }

  if (decoder == NULL)
    sb_fail (error, SB_ERROR_NOT_FOUND,
             "voiceToText needs the English model of PocketSphinx. "
             "On Debian: sudo apt install pocketsphinx-en-us");
  return decoder;
}

/* The decoder also gives "<sil>", "[NOISE]", and "the(2)" for a second pronunciation. */
static void
decode (Listener *listener, int n_frames)
{
  g_autoptr (GArray) words = g_array_new (FALSE, FALSE, sizeof (SbWord));
  g_autoptr (GStringChunk) texts = g_string_chunk_new (256);
  ps_decoder_t *decoder = listener->decoder;

  ps_start_stream (decoder);
  ps_start_utt (decoder);
  ps_process_raw (decoder, listener->samples[0], (gsize) n_frames * FRAME_SAMPLES, FALSE, TRUE);
  ps_end_utt (decoder);

  for (ps_seg_t *each = ps_seg_iter (decoder); each != NULL; each = ps_seg_next (each))
    {
      const char *text = ps_seg_word (each);
      int from, to;
      SbWord word;

      if (strchr ("<[(+", text[0]) != NULL)
        continue;

      ps_seg_frames (each, &from, &to);
      word = (SbWord){ (double) (listener->first_frame + from) / FRAMES_A_SECOND,
                       (double) (listener->first_frame + to + 1) / FRAMES_A_SECOND,
                       g_string_chunk_insert_len (texts, text, (gssize) strcspn (text, "(")) };
      g_array_append_val (words, word);
    }

  sb_transcript_add (&listener->transcript, (SbWord *) words->data, words->len);
}

/* Decodes the first @n_frames unless all is quiet, and forgets them. */
static void
consume (Listener *listener, int n_frames)
{
  if (listener->n_quiet_frames < listener->n_frames)
    decode (listener, n_frames);

  listener->first_frame += n_frames;
  listener->n_frames -= n_frames;
  listener->n_quiet_frames = MIN (listener->n_quiet_frames, listener->n_frames);
  memmove (listener->samples, listener->samples + n_frames,
           listener->n_frames * sizeof listener->samples[0]);
  memmove (listener->levels, listener->levels + n_frames, listener->n_frames * sizeof (float));
}

/* In a noisy recording, the nearest thing to a pause. */
static int
find_quietest (const Listener *listener)
{
  double least = INFINITY;
  int found = listener->n_frames;

  for (int at = listener->n_frames / 2; at + MARGIN_FRAMES <= listener->n_frames; at++)
    {
      double sum = 0;

      for (int i = 0; i < MARGIN_FRAMES; i++)
        sum += listener->levels[at + i];
      if (sum < least)
        {
          least = sum;
          found = at + MARGIN_FRAMES / 2;
        }
    }

  return found;
}

static void
add_frame (Listener *listener, const float *samples)
{
  double energy = 0;
  double level;

  for (int i = 0; i < FRAME_SAMPLES; i++)
    {
      listener->samples[listener->n_frames][i] = CLAMP (samples[i], -1, 1) * G_MAXINT16;
      energy += samples[i] * samples[i];
    }

  level = listener->levels[listener->n_frames++] = sqrt (energy / FRAME_SAMPLES);
  listener->n_quiet_frames =
      level < sb_decibels_to_gain (QUIET_DB) ? listener->n_quiet_frames + 1 : 0;
  if (listener->n_quiet_frames >= PAUSE_FRAMES)
    consume (listener, listener->n_frames - MARGIN_FRAMES);
  else if (listener->n_frames == MAX_UTTERANCE_FRAMES)
    consume (listener, find_quietest (listener));
}

static gboolean
find_peak (const float *samples, gsize n_frames, gpointer user_data, GError **error)
{
  double *peak = user_data;

  for (gsize i = 0; i < n_frames; i++)
    *peak = MAX (*peak, fabsf (samples[i]));
  return TRUE;
}

/* A quiet recording is raised first, so that its speech is not taken for a pause. */
static gboolean
listen_to (Listener *listener, SbJob *job, SbMedia *media, GError **error)
{
  SbSoundFormat format = { RATE, 1 };
  g_autoptr (SbSound) sound = NULL;
  float frame[FRAME_SAMPLES];
  double peak = 0.02;
  gssize n;

  if (sb_sound_drain (sb_sound_decode (media, format, 0), (SbPass){ job, 0, 2 }, find_peak, &peak,
                      error) < 0)
    return FALSE;

  sound = sb_sound_amplify (sb_sound_decode (media, format, 0), 0.7 / peak, 1);
  while ((n = sb_sound_read (sound, frame, FRAME_SAMPLES, error)) == FRAME_SAMPLES)
    {
      add_frame (listener, frame);
      sb_pass_report ((SbPass){ job, 2, 100 }, (double) listener->first_frame / FRAMES_A_SECOND,
                      media->duration);
    }

  if (n >= 0)
    consume (listener, listener->n_frames);
  return n >= 0;
}

gboolean
sb_audio_voice_to_text (SbAudioJob *audio, GError **error)
{
  SbJob *job = audio->job;
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree Listener *listener = g_new0 (Listener, 1);

  if (!g_regex_match_simple ("^(en([-_].*)?|eng|english)$",
                             sb_host->get_string (job->call, "language"), G_REGEX_CASELESS, 0))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "voiceToText knows only English. For another language, use model.transcribe.");

  listener->transcript = (SbTranscript){ text, job->data };
  sb_json_open (job->data, "segments", '[');
  if ((listener->decoder = get_decoder (error)) == NULL ||
      !listen_to (listener, job, audio->inputs[0], error))
    return FALSE;

  sb_json_close (job->data, ']');
  sb_json_add_string (job->data, "text", text->str);
  if (text->len == 0)
    sb_json_add_string (job->data, "message", "No speech was recognised.");
  return TRUE;
}
