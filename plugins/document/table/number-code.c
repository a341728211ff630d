/* SPDX-License-Identifier: MIT */

/* Takes a number format's code apart. */

#include "document/table/number-code.h"

#include "document/table/values.h"

#define MAX_CODE_CHARACTERS 255
#define PLACEHOLDERS "0#?"

typedef struct
{
  SbSection *section;
  const char *next;
  SbZone zone;
} Parser;

static void
token_clear (gpointer token)
{
  g_free (((SbToken *) token)->text);
}

static void
add_token (Parser *self, SbTokenKind kind, const char *text, gsize length)
{
  SbToken token = { kind, self->zone, g_strndup (text, length) };

  self->section->n_digits[self->zone] += kind == SB_TOKEN_DIGIT;
  g_array_append_val (self->section->tokens, token);
}

static void
take_token (Parser *self, SbTokenKind kind, gsize length)
{
  add_token (self, kind, self->next, length);
  self->next += length;
}

static gsize
measure_character (const char *text)
{
  return *text != '\0' ? g_utf8_next_char (text) - text : 0;
}

static gboolean
is_placeholder (char c)
{
  return c != '\0' && strchr (PLACEHOLDERS, c) != NULL;
}

static gboolean
follows (const Parser *self, SbTokenKind kind)
{
  const GArray *tokens = self->section->tokens;

  return tokens->len > 0 && g_array_index (tokens, SbToken, tokens->len - 1).kind == kind;
}

static void
take_quoted (Parser *self)
{
  self->next++;
  take_token (self, SB_TOKEN_LITERAL, strcspn (self->next, "\""));
  self->next += *self->next == '"';
}

/* A currency, as [$€-407], or a condition. Colours and locales change no character. */
static void
take_bracket (Parser *self)
{
  const char *inside = self->next + 1;
  gsize n_signs = strspn (inside, "<=>");

  if (*inside == '$')
    add_token (self, SB_TOKEN_LITERAL, inside + 1, strcspn (inside + 1, "-]"));
  else if (n_signs > 0)
    {
      self->section->takes_less = memchr (inside, '<', n_signs) != NULL;
      self->section->takes_equal = memchr (inside, '=', n_signs) != NULL;
      self->section->takes_greater = memchr (inside, '>', n_signs) != NULL;
      self->section->bound = g_ascii_strtod (inside + n_signs, NULL);
    }

  self->next += strcspn (self->next, "]");
  self->next += *self->next == ']';
}

/* Between digits, commas group them. After the last, each divides by a thousand. */
static void
take_commas (Parser *self)
{
  gsize count = strspn (self->next, ",");

  if (!follows (self, SB_TOKEN_DIGIT) && !follows (self, SB_TOKEN_POINT) &&
      !follows (self, SB_TOKEN_GENERAL))
    add_token (self, SB_TOKEN_LITERAL, self->next, count);
  else if (is_placeholder (self->next[count]))
    self->section->is_grouped = TRUE;
  else
    self->section->shift -= 3 * (int) count;
  self->next += count;
}

/* Only now do the digits before it turn out to be a numerator. */
static void
take_slash (Parser *self)
{
  SbSection *section = self->section;
  gsize length = self->next[1] != '0' ? MIN (strspn (self->next + 1, SB_DIGITS), 9) : 0;

  for (guint i = section->tokens->len; i-- > 0;)
    {
      SbToken *token = &g_array_index (section->tokens, SbToken, i);

      if (token->kind != SB_TOKEN_DIGIT)
        break;
      token->zone = SB_ZONE_NUMERATOR;
      section->n_digits[SB_ZONE_WHOLE]--;
      section->n_digits[SB_ZONE_NUMERATOR]++;
    }

  for (gsize i = 1; i <= length; i++)
    section->denominator = section->denominator * 10 + self->next[i] - '0';
  self->zone = SB_ZONE_DENOMINATOR;
  take_token (self, SB_TOKEN_SLASH, 1 + length);
}

/* Japanese Excel has its own word. */
static gsize
measure_general (const char *text)
{
  if (g_ascii_strncasecmp (text, "General", strlen ("General")) == 0)
    return strlen ("General");
  return g_str_has_prefix (text, "G/標準") ? strlen ("G/標準") : 0;
}

/* Returns FALSE if what comes next is no part of the number itself. */
static gboolean
take_numeral (Parser *self)
{
  const char *p = self->next;
  gboolean is_whole = self->zone == SB_ZONE_WHOLE;

  if (is_placeholder (*p))
    take_token (self, SB_TOKEN_DIGIT, 1);
  else if (*p == ',')
    take_commas (self);
  else if (*p == '.' && is_whole && (follows (self, SB_TOKEN_DIGIT) || is_placeholder (p[1])))
    {
      self->zone = SB_ZONE_DECIMALS;
      take_token (self, SB_TOKEN_POINT, 1);
    }
  else if (g_ascii_tolower (*p) == 'e' && (p[1] == '+' || p[1] == '-') && is_placeholder (p[2]) &&
           self->zone <= SB_ZONE_DECIMALS)
    {
      self->zone = SB_ZONE_EXPONENT;
      take_token (self, SB_TOKEN_EXPONENT, 2);
    }
  else if (*p == '/' && is_whole && follows (self, SB_TOKEN_DIGIT) &&
           (is_placeholder (p[1]) || g_ascii_isdigit (p[1])))
    take_slash (self);
  else if (measure_general (p) > 0)
    {
      self->section->is_general = TRUE;
      take_token (self, SB_TOKEN_GENERAL, measure_general (p));
    }
  else
    return FALSE;

  return TRUE;
}

static void
take_other (Parser *self)
{
  switch (*self->next)
    {
    case '"':
      take_quoted (self);
      break;
    case '[':
      take_bracket (self);
      break;
    case '_': /* a space as wide as the next character */
      add_token (self, SB_TOKEN_LITERAL, " ", 1);
      G_GNUC_FALLTHROUGH;
    case '*': /* the next character fills the cell */
      self->next += 1 + measure_character (self->next + 1);
      break;
    case '@':
      self->section->is_for_text = TRUE;
      self->next++;
      break;
    case '%':
      self->section->shift += 2;
      take_token (self, SB_TOKEN_LITERAL, 1);
      break;
    default:
      self->next += *self->next == '\\';
      take_token (self, SB_TOKEN_LITERAL, measure_character (self->next));
    }
}

/* Returns where it ends. */
static const char *
parse_section (SbSection *section, const char *code)
{
  Parser self = { section, code };

  section->tokens = g_array_new (FALSE, FALSE, sizeof (SbToken));
  g_array_set_clear_func (section->tokens, token_clear);
  while (*self.next != '\0' && *self.next != ';')
    if (!take_numeral (&self))
      take_other (&self);

  return self.next;
}

SbNumberFormat *
sb_number_format_new (const char *code)
{
  SbNumberFormat *format = g_new0 (SbNumberFormat, 1);

  if (*code == '\0' || g_utf8_strlen (code, -1) > MAX_CODE_CHARACTERS)
    return format;

  do
    {
      code = parse_section (&format->sections[format->n_sections], code);
      if (format->sections[format->n_sections].is_for_text)
        break;
    }
  while (++format->n_sections < SB_MAX_SECTIONS && *code++ == ';');

  return format;
}

void
sb_number_format_free (SbNumberFormat *format)
{
  for (guint i = 0; i < SB_MAX_SECTIONS; i++)
    g_clear_pointer (&format->sections[i].tokens, g_array_unref);
  g_free (format);
}

static gboolean
section_has_meaning (const SbSection *section)
{
  gboolean is_in_number = FALSE;

  for (guint i = 0; i < section->tokens->len; i++)
    {
      const SbToken *token = &g_array_index (section->tokens, SbToken, i);

      /* A minus before the digits is the usual one, or a dash for zero. */
      if (token->kind != SB_TOKEN_LITERAL)
        is_in_number = TRUE;
      else if (token->text[strspn (token->text, is_in_number ? " " : " -")] != '\0')
        return TRUE;
    }

  return section->shift != 0;
}

gboolean
sb_number_format_has_meaning (const SbNumberFormat *format)
{
  for (guint i = 0; i < format->n_sections; i++)
    if (section_has_meaning (&format->sections[i]))
      return TRUE;

  return FALSE;
}
