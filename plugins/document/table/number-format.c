/* SPDX-License-Identifier: MIT */

/* Puts a number's digits in the places that its format has for them. */

#include <math.h>

#include "document/table/number-code.h"

/* What a spreadsheet keeps. */
#define N_SIGNIFICANT 15

/* A double has up to 309 digits, and each of a code's 255 characters can add two. */
#define MAX_DIGITS 1024
#define MAX_DENOMINATOR_DIGITS 7

/* A magnitude in decimal, in which 1.005 rounds up and 0.07 is exactly 7%. */
typedef struct
{
  char digits[N_SIGNIFICANT];
  int n_whole; /* how many places are before the point. It may be below 0 or above 15 */
} Decimal;

/* The digits of each zone, without the zeros that only a placeholder would add. */
typedef struct
{
  char zones[SB_ZONE_COUNT][MAX_DIGITS];
  gboolean is_exponent_negative;
  gboolean hides_fraction;
} Digits;

static Decimal
to_decimal (double magnitude, int shift)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  Decimal decimal;

  g_ascii_formatd (text, sizeof text, "%.14e", magnitude);
  decimal.digits[0] = text[0];
  memcpy (decimal.digits + 1, text + 2, N_SIGNIFICANT - 1);
  decimal.n_whole = (int) g_ascii_strtoll (strchr (text, 'e') + 1, NULL, 10) + 1 + shift;
  return decimal;
}

static char
get_digit (const Decimal *decimal, int index)
{
  return index >= 0 && index < N_SIGNIFICANT ? decimal->digits[index] : '0';
}

/* Keeps the first @count digits. A half goes away from zero. */
static void
round_to (Decimal *decimal, int count)
{
  gboolean carries = get_digit (decimal, count) >= '5';

  for (int i = N_SIGNIFICANT - 1; i >= 0; i--)
    if (i >= count || (carries && decimal->digits[i] == '9'))
      decimal->digits[i] = '0';
    else if (carries)
      {
        decimal->digits[i]++;
        carries = FALSE;
      }

  if (carries)
    {
      decimal->digits[0] = '1';
      decimal->n_whole++;
    }
}

static void
spell_decimal (Decimal decimal, int n_decimals, Digits *digits)
{
  char *whole = digits->zones[SB_ZONE_WHOLE], *decimals = digits->zones[SB_ZONE_DECIMALS];

  round_to (&decimal, decimal.n_whole + n_decimals);
  for (int i = 0; decimal.digits[0] != '0' && i < decimal.n_whole; i++)
    *whole++ = get_digit (&decimal, i);
  *whole = '\0';

  while (n_decimals > 0 && get_digit (&decimal, decimal.n_whole + n_decimals - 1) == '0')
    n_decimals--;
  for (int i = 0; i < n_decimals; i++)
    *decimals++ = get_digit (&decimal, decimal.n_whole + i);
  *decimals = '\0';
}

/* With several places before the point, as in ##0.0E+0, the exponent is a multiple of them. */
static int
choose_exponent (const Decimal *decimal, int n_places)
{
  if (decimal->digits[0] == '0')
    return 0;
  return n_places == 0 ? decimal->n_whole
                       : (int) floor ((double) (decimal->n_whole - 1) / n_places) * n_places;
}

static void
spell_scientific (const SbSection *section, Decimal decimal, Digits *digits)
{
  int n_places = section->n_digits[SB_ZONE_WHOLE], n_decimals = section->n_digits[SB_ZONE_DECIMALS];
  int exponent;

  /* Rounding can make 10.0 of 9.99, which needs another exponent. */
  round_to (&decimal, decimal.n_whole - choose_exponent (&decimal, n_places) + n_decimals);
  exponent = choose_exponent (&decimal, n_places);
  decimal.n_whole -= exponent;
  spell_decimal (decimal, n_decimals, digits);
  g_snprintf (digits->zones[SB_ZONE_EXPONENT], MAX_DIGITS, "%d", ABS (exponent));
  digits->is_exponent_negative = exponent < 0;
}

/* The denominator, up to @most, of the fraction that is nearest to @part, which is below 1. It is
 * the continued fraction's last convergent that fits, or a step from there to the next. */
static double
find_denominator (double part, double most)
{
  double before = 0, last = 1, rest = part, between;

  while (rest > 1e-12 && before + floor (1 / rest) * last <= most)
    {
      double next = before + floor (1 / rest) * last;

      rest = 1 / rest - floor (1 / rest);
      before = last;
      last = next;
    }

  between = before + floor ((most - before) / last) * last;
  return fabs (round (part * between) / between - part) < fabs (round (part * last) / last - part)
             ? between
             : last;
}

static void
spell_fraction (const SbSection *section, double magnitude, Digits *digits)
{
  int n_places = CLAMP (section->n_digits[SB_ZONE_DENOMINATOR], 1, MAX_DENOMINATOR_DIGITS);
  gboolean is_mixed = section->n_digits[SB_ZONE_WHOLE] > 0;
  double whole = is_mixed ? floor (magnitude) : 0;
  double denominator = section->denominator > 0
                           ? section->denominator
                           : find_denominator (fmod (magnitude, 1), pow (10, n_places) - 1);
  double numerator = round ((magnitude - whole) * denominator);

  if (is_mixed && numerator == denominator)
    {
      whole++;
      numerator = 0;
    }

  digits->hides_fraction = is_mixed && numerator == 0;
  if (whole > 0 || digits->hides_fraction)
    g_snprintf (digits->zones[SB_ZONE_WHOLE], MAX_DIGITS, "%.0f", whole);
  g_snprintf (digits->zones[SB_ZONE_NUMERATOR], MAX_DIGITS, "%.0f", numerator);
  g_snprintf (digits->zones[SB_ZONE_DENOMINATOR], MAX_DIGITS, "%.0f", denominator);
}

static void
spell (const SbSection *section, double magnitude, Digits *digits)
{
  for (guint i = 0; i < SB_ZONE_COUNT; i++)
    digits->zones[i][0] = '\0';
  digits->is_exponent_negative = digits->hides_fraction = FALSE;

  if (section->n_digits[SB_ZONE_NUMERATOR] > 0)
    spell_fraction (section, magnitude * pow (10, section->shift), digits);
  else if (section->n_digits[SB_ZONE_EXPONENT] > 0)
    spell_scientific (section, to_decimal (magnitude, section->shift), digits);
  else
    spell_decimal (to_decimal (magnitude, section->shift), section->n_digits[SB_ZONE_DECIMALS],
                   digits);
}

static void
add_blank (char placeholder, GString *out)
{
  if (placeholder != '#')
    g_string_append_c (out, placeholder == '0' ? '0' : ' ');
}

/* @place counts from the right, from 0. The first placeholder takes all that have no other. */
static void
add_from_right (const char *digits, int place, gboolean is_first, char placeholder,
                gboolean is_grouped, GString *out)
{
  int length = (int) strlen (digits);

  for (int i = is_first ? MAX (place, length - 1) : place; i >= place; i--)
    {
      if (i < length)
        g_string_append_c (out, digits[length - 1 - i]);
      else
        add_blank (placeholder, out);
      if (is_grouped && i > 0 && i % 3 == 0 && (i < length || placeholder == '0'))
        g_string_append_c (out, ',');
    }
}

/* @index counts the placeholders of the token's zone. */
static void
add_digit (const SbSection *section, const SbToken *token, int index, const Digits *digits,
           GString *out)
{
  const char *zone = digits->zones[token->zone];
  int count = section->n_digits[token->zone], length = (int) strlen (zone);
  gboolean fills_from_left = token->zone == SB_ZONE_DECIMALS ||
                             (token->zone == SB_ZONE_DENOMINATOR && token->text[0] != '0');

  if (fills_from_left && index < length)
    g_string_append_c (out, zone[index]);
  else if (fills_from_left)
    add_blank (token->text[0], out);
  else
    add_from_right (zone, count - 1 - index, index == 0, token->text[0],
                    section->is_grouped && token->zone == SB_ZONE_WHOLE, out);
}

static void
add_general (double magnitude, int shift, GString *out)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  char fixed[G_ASCII_DTOSTR_BUF_SIZE];
  double number = magnitude * pow (10, shift);
  gsize length;

  /* C takes to an exponent below 0.0001, and a spreadsheet only where nine decimals do not do. */
  g_ascii_formatd (text, sizeof text, "%.15G", number);
  if (strstr (text, "E-") == NULL ||
      g_ascii_strtod (g_ascii_formatd (fixed, sizeof fixed, "%.9f", number), NULL) != number)
    {
      g_string_append (out, text);
      return;
    }

  for (length = strlen (fixed); fixed[length - 1] == '0';)
    length--;
  g_string_append_len (out, fixed, (gssize) length);
}

static void
add_mark (const SbSection *section, const SbToken *token, const Digits *digits, GString *out)
{
  if (token->kind == SB_TOKEN_POINT && section->n_digits[SB_ZONE_WHOLE] == 0)
    g_string_append (out, digits->zones[SB_ZONE_WHOLE]);

  g_string_append (out, token->text);
  if (token->kind == SB_TOKEN_EXPONENT && digits->is_exponent_negative)
    out->str[out->len - 1] = '-';
  else if (token->kind == SB_TOKEN_EXPONENT && token->text[1] == '-')
    g_string_truncate (out, out->len - 1);
}

static gboolean
is_of_fraction (const SbToken *token)
{
  return token->zone >= SB_ZONE_NUMERATOR && token->kind != SB_TOKEN_LITERAL;
}

static gboolean
is_zero (const Digits *digits)
{
  return strpbrk (digits->zones[SB_ZONE_WHOLE], "123456789") == NULL &&
         strpbrk (digits->zones[SB_ZONE_NUMERATOR], "123456789") == NULL &&
         digits->zones[SB_ZONE_DECIMALS][0] == '\0';
}

static void
render_section (const SbSection *section, double magnitude, gboolean has_minus, GString *out)
{
  int n_placed[SB_ZONE_COUNT] = { 0 };
  Digits digits;

  spell (section, magnitude, &digits);
  if (has_minus && section->tokens->len > 0 && (section->is_general || !is_zero (&digits)))
    g_string_append_c (out, '-');

  for (guint i = 0; i < section->tokens->len; i++)
    {
      const SbToken *token = &g_array_index (section->tokens, SbToken, i);

      if (digits.hides_fraction && is_of_fraction (token))
        g_string_append_printf (out, "%*s", (int) strlen (token->text), "");
      else if (token->kind == SB_TOKEN_DIGIT)
        add_digit (section, token, n_placed[token->zone]++, &digits, out);
      else if (token->kind == SB_TOKEN_GENERAL)
        add_general (magnitude, section->shift, out);
      else
        add_mark (section, token, &digits, out);
    }
}

static gboolean
has_condition (const SbSection *section)
{
  return section->takes_less || section->takes_equal || section->takes_greater;
}

/* Whether it is the second section, in its usual role. */
static gboolean
is_for_negatives (const SbNumberFormat *format, guint index)
{
  return index == 1 && !has_condition (&format->sections[1]) &&
         (format->n_sections > 2 || !has_condition (&format->sections[0]));
}

static gboolean
takes (const SbNumberFormat *format, guint index, double number)
{
  const SbSection *section = &format->sections[index];

  if (has_condition (section))
    return number < section->bound   ? section->takes_less
           : number > section->bound ? section->takes_greater
                                     : section->takes_equal;
  if (index + 1 == format->n_sections)
    return TRUE;
  return index == 1 ? number < 0 : number > 0 || (number == 0 && format->n_sections == 2);
}

/* A section that only negative numbers reach has to spell their sign itself. */
static gboolean
has_own_sign (const SbNumberFormat *format, guint index)
{
  const SbSection *section = &format->sections[index];

  return is_for_negatives (format, index) ||
         (has_condition (section) && !section->takes_greater && section->bound <= 0);
}

void
sb_number_format_render (const SbNumberFormat *format, double number, GString *out)
{
  for (guint i = 0; i < format->n_sections; i++)
    if (takes (format, i, number))
      {
        render_section (&format->sections[i], fabs (number),
                        number < 0 && !has_own_sign (format, i), out);
        return;
      }

  add_general (number, 0, out);
}
