/* SPDX-License-Identifier: MIT */

/* Text is folded by NFKC and case. Where a script puts no spaces between words,
 * each character is a token, and a word is found as a phrase of them. FTS5's own
 * tokenizers miss either 請求書 inside a sentence, or words as short as 東京. */

#include "document/search/tokens.h"

#include <string.h>

#include "base/error.h"
#include "document/model/views.h"

/* Stands for punctuation between such characters, so that 東京 does not match "関東、京都". */
#define PAUSE "。"

typedef int (*TokenFunc) (void *context, int flags, const char *token, int length, int start,
                          int end);

typedef struct
{
  TokenFunc func;
  void *context;
  int status;
  GString *word;
  int word_start;
  int word_end;
  gsize stem_length; /* of what the word has before a raised character, or 0 */
  gboolean is_in_raised;
  gboolean is_query;
  gboolean is_after_character; /* the last token was a single one */
  gboolean has_paused;
} Tokenizer;

static void
give (Tokenizer *tokenizer, const char *token, gsize length, int start, int end)
{
  if (tokenizer->status == SQLITE_OK)
    tokenizer->status = tokenizer->func (tokenizer->context, 0, token, (int) length, start, end);
}

static void
end_word (Tokenizer *tokenizer)
{
  if (tokenizer->word->len == 0)
    return;

  give (tokenizer, tokenizer->word->str, tokenizer->word->len, tokenizer->word_start,
        tokenizer->word_end);

  /* The raised digit of m² belongs to the word, and that of a footnote does not. */
  if (tokenizer->stem_length > 0 && !tokenizer->is_query && tokenizer->status == SQLITE_OK)
    tokenizer->status =
        tokenizer->func (tokenizer->context, FTS5_TOKEN_COLOCATED, tokenizer->word->str,
                         (int) tokenizer->stem_length, tokenizer->word_start, tokenizer->word_end);
  tokenizer->stem_length = 0;
  g_string_truncate (tokenizer->word, 0);
  tokenizer->is_after_character = FALSE;
}

static gboolean
stands_alone (gunichar c)
{
  switch (g_unichar_get_script (c))
    {
    case G_UNICODE_SCRIPT_HAN:
    case G_UNICODE_SCRIPT_HIRAGANA:
    case G_UNICODE_SCRIPT_KATAKANA:
    case G_UNICODE_SCRIPT_HANGUL:
    case G_UNICODE_SCRIPT_THAI:
    case G_UNICODE_SCRIPT_LAO:
    case G_UNICODE_SCRIPT_KHMER:
    case G_UNICODE_SCRIPT_MYANMAR:
      return !g_unichar_ispunct (c);
    default:
      return c == U'ー' || c == U'〆';
    }
}

static gboolean
is_invisible (gunichar c)
{
  return g_unichar_type (c) == G_UNICODE_FORMAT || (c >= 0xfe00 && c <= 0xfe0f) ||
         (c >= 0xe0100 && c <= 0xe01ef);
}

/* @c is folded, and came from the bytes between @start and @end. */
static void
take (Tokenizer *tokenizer, gunichar c, int start, int end)
{
  gboolean is_ascii = c < 0x80;
  char bytes[6];

  if (!is_ascii && is_invisible (c))
    return;

  if (!is_ascii && stands_alone (c))
    {
      end_word (tokenizer);
      if (tokenizer->is_after_character && tokenizer->has_paused)
        give (tokenizer, PAUSE, strlen (PAUSE), start, start);
      give (tokenizer, bytes, g_unichar_to_utf8 (c, bytes), start, end);
      tokenizer->is_after_character = TRUE;
      tokenizer->has_paused = FALSE;
    }
  else if (is_ascii ? g_ascii_isalnum (c) : g_unichar_isalnum (c) || g_unichar_ismark (c))
    {
      if (tokenizer->word->len == 0)
        tokenizer->word_start = start;
      tokenizer->word_end = end;
      g_string_append_unichar (tokenizer->word, c);
    }
  else
    {
      /* A line may break, and a heading be spaced out, inside a word. */
      end_word (tokenizer);
      tokenizer->has_paused |= c != ' ' && c != '\n' && c != '\r';
    }
}

/* The voicing marks of half-width kana are letters, until they are folded. */
static gboolean
joins_previous (const char *text)
{
  gunichar c = (guchar) *text < 0x80 ? 0 : g_utf8_get_char (text);

  return c >= 0x300 &&
         (g_unichar_ismark (c) || c == 0xff9e || c == 0xff9f || (c >= 0x1160 && c <= 0x11ff));
}

/* Folding would make 106 of 10⁶. */
static void
note_raised (Tokenizer *tokenizer, gunichar c)
{
  const GString *word = tokenizer->word;
  gboolean is_raised = c == U'¹' || c == U'²' || c == U'³' || (c >= U'⁰' && c <= U'⁹');

  if (is_raised && !tokenizer->is_in_raised && word->len > 0)
    {
      if (g_ascii_isdigit (word->str[word->len - 1]))
        end_word (tokenizer);
      else if (tokenizer->stem_length == 0)
        tokenizer->stem_length = word->len;
    }
  tokenizer->is_in_raised = is_raised;
}

static void
take_cluster (Tokenizer *tokenizer, const char *text, int start, int end)
{
  g_autofree char *plain = g_utf8_normalize (text + start, end - start, G_NORMALIZE_NFKC);
  g_autofree char *folded = g_utf8_casefold (plain, -1);

  for (const char *next = folded; *next != '\0'; next = g_utf8_next_char (next))
    take (tokenizer, g_utf8_get_char (next), start, end);
}

/* Kana and the common ideographs, which folding leaves as they are. */
static gboolean
is_folded (gunichar c)
{
  return (c >= 0x3041 && c <= 0x3096) || (c >= 0x30a1 && c <= 0x30fc) ||
         (c >= 0x4e00 && c <= 0x9fff);
}

/* Takes the character at @start with the marks on it, and returns their end. */
static int
take_character (Tokenizer *tokenizer, const char *text, int start, int length)
{
  gunichar c = g_utf8_get_char (text + start);
  int first_end = (int) (g_utf8_next_char (text + start) - text), end = first_end;

  while (end < length && end - start < 64 && joins_previous (text + end))
    end = (int) (g_utf8_next_char (text + end) - text);

  note_raised (tokenizer, c);
  if (c == '[' && g_strstr_len (text + start, MIN (length - start, (int) strlen (SB_DOUBT_MARK)),
                                SB_DOUBT_MARK) != NULL)
    return start + (int) strlen (SB_DOUBT_MARK);

  if (end == first_end && (c < 0x80 || is_folded (c)))
    take (tokenizer, c < 0x80 ? (gunichar) g_ascii_tolower ((char) c) : c, start, end);
  else
    take_cluster (tokenizer, text, start, end);
  return end;
}

/* Takes the ASCII letters and digits at @start all at once, and returns their end. */
static int
take_ascii (Tokenizer *tokenizer, const char *text, int start, int length)
{
  GString *word = tokenizer->word;
  gsize before = word->len;
  int end = start;

  while (end < length && g_ascii_isalnum (text[end]))
    end++;

  /* The last may have a mark on it. */
  if (end > start && end < length && (guchar) text[end] >= 0x80)
    end--;
  if (end == start)
    return start;

  if (before == 0)
    tokenizer->word_start = start;
  tokenizer->word_end = end;
  tokenizer->is_in_raised = FALSE;

  /* Digits and small letters have this bit already. */
  for (char *out = g_string_set_size (word, before + end - start)->str + before; start < end;)
    *out++ = (char) (text[start++] | 0x20);
  return end;
}

static int
tokenize (Fts5Tokenizer *self, void *context, int flags, const char *text, int length,
          TokenFunc func)
{
  g_autoptr (GString) word = g_string_new (NULL);
  Tokenizer tokenizer = { func, context, SQLITE_OK, word,
                          .is_query = (flags & FTS5_TOKENIZE_QUERY) != 0 };

  if (!g_utf8_validate_len (text, length, NULL))
    return SQLITE_CORRUPT;

  for (int start = 0; start < length && tokenizer.status == SQLITE_OK;)
    if ((start = take_ascii (&tokenizer, text, start, length)) < length)
      start = take_character (&tokenizer, text, start, length);

  end_word (&tokenizer);
  return tokenizer.status == SQLITE_DONE ? SQLITE_OK : tokenizer.status;
}

static int
note_token (void *found, int flags, const char *token, int length, int start, int end)
{
  *(gboolean *) found = TRUE;
  return SQLITE_DONE;
}

gboolean
sb_tokens_exist_in (const char *text)
{
  gboolean found = FALSE;

  tokenize (NULL, &found, 0, text, (int) strlen (text), note_token);
  return found;
}

/* It has no state, but FTS5 wants a pointer. */
static int
create (void *user_data, const char **args, int n_args, Fts5Tokenizer **self)
{
  *self = user_data;
  return SQLITE_OK;
}

static void
destroy (Fts5Tokenizer *self)
{
}

gboolean
sb_tokens_register (SbStore *store, GError **error)
{
  static fts5_tokenizer functions = { create, destroy, tokenize };
  g_autoptr (SbQuery) query = sb_store_query (store, "SELECT fts5 (?)", "");
  fts5_api *api = NULL;

  sqlite3_bind_pointer (query, 1, (void *) &api, "fts5_api_ptr", NULL);
  sb_query_step (query, NULL);
  return (api != NULL &&
          api->xCreateTokenizer (api, "sunaba", &functions, &functions, NULL) == SQLITE_OK) ||
         sb_fail (error, SB_ERROR_INTERNAL, "This system's SQLite has no FTS5.");
}
