/* SPDX-License-Identifier: MIT */

#include "srt.h"

#include <string.h>

#include "base/error.h"

#define MAX_CUE_BYTES 4000

#define TIME "(?:(\\d{1,3}):)?(\\d{1,2}):(\\d{1,2})(?:[,.:](\\d{1,3}))?"
#define TIMING "^" TIME "\\s*-+>\\s*" TIME "(?:\\s.*)?$"

/* The tags of the two formats, and of HTML. Any other angle bracket is text. */
#define TAGS                                                                                       \
  "<rt>[^<]*(?:</rt>)?|</?(?:[ibus]|em|strong|ruby|(?:[cv]|font|lang|span)(?:[.\\s][^>]*)?)>|<[\\d:.]{9,}>"

/* What conversion leaves of other formats: ASS's {\c&H00FFFF&} and MicroDVD's {c:$00FFFF}. */
#define OVERRIDES "\\{\\\\[^}]*\\}|\\{(?:c:\\$[\\da-f]{6}|y:[ibus,]+)\\}"

/* A terminal's colours, as in a transcriber's saved output. */
#define ESCAPES "(?:\\x1b\\[|\\x{9b})[0-?]*[ -/]*[@-~]|\\x1b\\([0-B]"

/* Applied in this order. No font draws a control character. */
static const struct
{
  const char *pattern;
  const char *replacement;
} markup[] = {
  { TAGS "|" OVERRIDES "|" ESCAPES, "" },
  { "<br\\s*/?>|(?-i)\\\\N", "\n" },
  { "[\\t\\x0b\\f\\x{85}]", " " },
  { "[^\\P{Cc}\\n]", "" },
};

typedef struct
{
  GRegex *markup[G_N_ELEMENTS (markup)];
  GRegex *entities;
} Cleaner;

static void
cleaner_init (Cleaner *cleaner)
{
  for (gsize i = 0; i < G_N_ELEMENTS (markup); i++)
    cleaner->markup[i] = g_regex_new (markup[i].pattern, G_REGEX_CASELESS, 0, NULL);
  cleaner->entities = g_regex_new ("&(#?\\w{1,7});", 0, 0, NULL);
}

static void
cleaner_clear (Cleaner *cleaner)
{
  for (gsize i = 0; i < G_N_ELEMENTS (markup); i++)
    g_regex_unref (cleaner->markup[i]);
  g_regex_unref (cleaner->entities);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Cleaner, cleaner_clear)

static void
clear_cue (gpointer cue)
{
  g_free (((SbCue *) cue)->text);
}

static int
compare_cues (gconstpointer a, gconstpointer b)
{
  double difference = ((const SbCue *) a)->start - ((const SbCue *) b)->start;

  return (difference > 0) - (difference < 0);
}

static double
read_time (GMatchInfo *match, int first_group)
{
  g_autofree char *fraction = g_match_info_fetch (match, first_group + 3);
  g_autofree char *decimal = g_strconcat ("0.", fraction, NULL);
  double seconds = 0;

  for (int i = 0; i < 3; i++)
    {
      g_autofree char *digits = g_match_info_fetch (match, first_group + i);

      seconds = seconds * 60 + g_ascii_strtod (digits, NULL);
    }

  return seconds + g_ascii_strtod (decimal, NULL);
}

static gboolean
decode_entity (const GMatchInfo *match, GString *out, gpointer user_data)
{
  static const char *const named[][2] = {
    { "lt", "<" },   { "gt", ">" },        { "amp", "&" },      { "quot", "\"" },
    { "apos", "'" }, { "nbsp", "\u00a0" }, { "lrm", "\u200e" }, { "rlm", "\u200f" },
  };
  g_autofree char *name = g_match_info_fetch (match, 1);
  gboolean is_hex = g_str_has_prefix (name, "#x");
  gunichar c = name[0] == '#' ? g_ascii_strtoull (name + 1 + is_hex, NULL, is_hex ? 16 : 10) : 0;

  for (gsize i = 0; i < G_N_ELEMENTS (named); i++)
    if (g_str_equal (name, named[i][0]))
      c = g_utf8_get_char (named[i][1]);

  if (c != 0 && g_unichar_validate (c))
    g_string_append_unichar (out, g_unichar_iscntrl (c) && c != '\n' ? ' ' : c);
  else
    g_string_append_printf (out, "&%s;", name);
  return FALSE;
}

static char *
make_plain (const Cleaner *cleaner, const char *tagged)
{
  g_autofree char *text = g_strdup (tagged);

  for (gsize i = 0; i < G_N_ELEMENTS (markup); i++)
    {
      g_autofree char *before = g_steal_pointer (&text);

      text = g_regex_replace_literal (cleaner->markup[i], before, -1, 0, markup[i].replacement, 0,
                                      NULL);
    }

  return g_strstrip (
      g_regex_replace_eval (cleaner->entities, text, -1, 0, 0, decode_entity, NULL, NULL));
}

static gboolean
is_timing (const char *line)
{
  return line != NULL && g_ascii_isdigit (line[0]) && strstr (line, "->") != NULL &&
         strchr (line, ':') != NULL && strchr (line, ':') < line + 4;
}

/* Up to a blank line or, where that is missing, the next cue's number or timing. */
static char *
read_text (char **line)
{
  GString *text = g_string_new (NULL);

  while (*line != NULL && **line == '\0')
    line++;
  for (; *line != NULL && **line != '\0' && !is_timing (*line); line++)
    if (!is_timing (line[1]) || strspn (*line, "0123456789") < strlen (*line))
      g_string_append_printf (text, "%s\n", *line);
  return g_string_free (text, FALSE);
}

GArray *
sb_srt_parse (const char *text, const char *path, GError **error)
{
  g_autoptr (GRegex) timing = g_regex_new (TIMING, 0, 0, NULL);
  g_autoptr (GArray) cues = g_array_new (FALSE, FALSE, sizeof (SbCue));
  g_auto (GStrv) lines = g_regex_split_simple ("\\r*\\n|\\r", text, G_REGEX_RAW, 0);
  g_auto (Cleaner) cleaner = { 0 };

  cleaner_init (&cleaner);
  g_array_set_clear_func (cues, clear_cue);
  for (char **line = lines; *line != NULL; line++)
    g_strstrip (*line);

  for (guint i = 0; lines[i] != NULL; i++)
    {
      g_autoptr (GMatchInfo) match = NULL;
      g_autofree char *tagged = NULL;
      const char *problem = NULL;

      if (!is_timing (lines[i]))
        continue;

      tagged = read_text (lines + i + 1);
      if (!g_regex_match (timing, lines[i], 0, &match))
        problem = "is no timing such as 00:00:01,000 --> 00:00:02,500";
      else if (read_time (match, 5) < read_time (match, 1))
        problem = "ends before it starts";
      else if (strlen (tagged) > MAX_CUE_BYTES)
        problem = "starts a subtitle of over " G_STRINGIFY (MAX_CUE_BYTES) " bytes";
      if (problem != NULL)
        {
          sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "Line %u of %s %s.", i + 1, path, problem);
          return NULL;
        }

      g_array_append_vals (
          cues,
          &(SbCue){ read_time (match, 1), read_time (match, 5), make_plain (&cleaner, tagged) }, 1);
    }

  if (cues->len == 0)
    {
      sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
               "%s has no subtitles. Each needs a line such as 00:00:01,000 --> 00:00:02,500, and "
               "then its text.",
               path);
      return NULL;
    }

  g_array_sort (cues, compare_cues);
  return g_steal_pointer (&cues);
}
