/* SPDX-License-Identifier: MIT */

#include <math.h>

#include "document/table/values.h"

/* What a spreadsheet keeps. */
#define MAX_DIGITS 15
#define MAX_NUMBER_BYTES 64

/* Four decimals. With more, printf() gives the smallest numbers an exponent. */
#define SHORT_SCALE 10000

gboolean
sb_number_is_digits (const char *text)
{
  return text[0] != '\0' && text[sb_count_digits (text)] == '\0';
}

gboolean
sb_number_is_code (const char *text)
{
  return sb_number_is_digits (text) && strlen (text) > (text[0] == '0' ? 1 : MAX_DIGITS);
}

/* A number such as -12.5, of at most MAX_DIGITS digits. */
typedef struct
{
  double value;
  gsize n_decimals;
  gboolean is_padded; /* as 007 is */
} Simple;

/* A double holds both the digits and the power of ten exactly, so their quotient is rounded just as
 * strtod() would round it. */
static gboolean
read_simple (const char *text, Simple *simple)
{
  const char *digits = text + (*text == '-');
  gsize n_whole = sb_count_digits (digits);
  gsize n_decimals = digits[n_whole] == '.' ? sb_count_digits (digits + n_whole + 1) : 0;
  const char *end = digits + n_whole + (n_decimals > 0) + n_decimals;
  gint64 all = 0, scale = 1;

  if (*end != '\0' || n_whole == 0 || n_whole + n_decimals > MAX_DIGITS)
    return FALSE;

  for (const char *p = digits; p < end; p++)
    all = *p != '.' ? all * 10 + (*p - '0') : all;
  for (gsize i = 0; i < n_decimals; i++)
    scale *= 10;

  *simple = (Simple){ (double) all / (double) (*text == '-' ? -scale : scale), n_decimals,
                      digits[0] == '0' && n_whole > 1 };
  return TRUE;
}

gboolean
sb_number_parse_stored (const char *text, double *number)
{
  Simple simple;
  char *end;

  if (read_simple (text, &simple))
    {
      *number = simple.value;
      return TRUE;
    }

  *number = g_ascii_strtod (text, &end);
  return end[strspn (end, " \t\r\n")] == '\0' && isfinite (*number);
}

static gsize
copy_digits (const char **text, char **out)
{
  gsize count = sb_count_digits (*text);

  *out = mempcpy (*out, *text, count);
  *text += count;
  return count;
}

static const char *
find_separator (const char *text, char decimal)
{
  static const char *const separators[] = { ",", ".", " ", "'", "\u00A0", "\u202F", "\u2019" };

  for (gsize i = 0; text[0] != '\0' && i < G_N_ELEMENTS (separators); i++)
    if (text[0] != decimal && g_str_has_prefix (text, separators[i]))
      return separators[i];

  return NULL;
}

static gboolean
copy_whole_part (const char **text, char decimal, char **out)
{
  gboolean starts_with_zero = **text == '0';
  gsize count = copy_digits (text, out);
  const char *separator = find_separator (*text, decimal);

  if (separator == NULL)
    return count <= (starts_with_zero ? 1 : MAX_DIGITS);
  if (starts_with_zero || count < 1 || count > 3)
    return FALSE;

  for (; g_str_has_prefix (*text, separator); count += 3)
    {
      *text += strlen (separator);
      if (copy_digits (text, out) != 3)
        return FALSE;
    }
  return count <= MAX_DIGITS;
}

static gboolean
parse_with (const char *text, char decimal, double *number)
{
  char plain[MAX_NUMBER_BYTES + 1];
  char *out = plain;
  gboolean has_fraction;

  /* Japanese accounts mark a negative amount with a triangle. */
  if (text[0] != '\0' && g_utf8_strchr ("-\u2212▲△", -1, g_utf8_get_char (text)) != NULL)
    {
      *out++ = '-';
      text = g_utf8_next_char (text);
    }
  if ((!g_ascii_isdigit (*text) && *text != decimal) || !copy_whole_part (&text, decimal, &out))
    return FALSE;

  has_fraction = *text == decimal;
  if (has_fraction)
    {
      *out++ = '.';
      text++;
      if (copy_digits (&text, &out) == 0)
        return FALSE;
    }

  /* 12E3 is more often the number of a part. */
  if (g_ascii_tolower (*text) == 'e')
    {
      gboolean has_sign = text[1] == '+' || text[1] == '-';

      if (!(has_sign || has_fraction) || !sb_number_is_digits (text + 1 + has_sign))
        return FALSE;
    }
  else if (*text != '\0')
    return FALSE;

  g_strlcpy (out, text, plain + sizeof plain - out);
  *number = g_ascii_strtod (plain, NULL);
  return isfinite (*number);
}

/* Turns １２．５ into 12.5. NFKC would also make a number of ① and of 10². */
static const char *
make_narrow (const char *text, char *narrow)
{
  char *out = narrow;

  for (; *text != '\0'; text = g_utf8_next_char (text))
    {
      gunichar c = g_utf8_get_char (text);

      out += g_unichar_to_utf8 (c >= 0xff01 && c <= 0xff5e ? c - 0xff01 + '!' : c, out);
    }
  *out = '\0';
  return narrow;
}

static SbReading
parse_any (const char *text, double readings[2])
{
  SbReading valid = SB_READING_NONE;
  char narrow[MAX_NUMBER_BYTES + 1];

  if (strlen (text) > MAX_NUMBER_BYTES)
    return SB_READING_NONE;

  text = make_narrow (text, narrow);
  if (strpbrk (text, ".,") == NULL)
    return parse_with (text, '.', &readings[0]) ? SB_READING_CERTAIN : SB_READING_NONE;

  if (parse_with (text, '.', &readings[0]))
    valid |= SB_READING_FIRST;
  if (parse_with (text, ',', &readings[1]) && !g_hostname_is_ip_address (text))
    valid |= SB_READING_SECOND;
  return valid;
}

/* Of the characters that can start a number, those outside ASCII are all from U+2000 to U+2FFF, or
 * from U+F000 on. */
static gboolean
may_start_number (char byte)
{
  return g_ascii_isdigit (byte) || byte == '-' || byte == '.' || byte == ',' || byte == '\xe2' ||
         byte == '\xef';
}

SbReading
sb_number_parse (const char *text, double readings[2])
{
  Simple simple;

  if (!may_start_number (*text))
    return SB_READING_NONE;

  /* The point of 1.234 may group thousands. */
  if (!read_simple (text, &simple) || simple.n_decimals == 3)
    return parse_any (text, readings);
  if (simple.is_padded)
    return SB_READING_NONE;

  readings[0] = simple.value;
  return simple.n_decimals > 0 ? SB_READING_FIRST : SB_READING_CERTAIN;
}

guint
sb_number_count_padded_decimals (const char *text, char decimal)
{
  const char *mark = strrchr (text, decimal);
  guint n_digits = 0;

  if (mark == NULL || !sb_number_is_digits (mark + 1) || !g_str_has_suffix (mark, "0"))
    return 0;

  for (const char *p = text; *p != '\0'; p++)
    n_digits += g_ascii_isdigit (*p);
  return n_digits <= MAX_DIGITS ? strlen (mark + 1) : 0;
}

char *
sb_number_squeeze (char *shown)
{
  char *out = shown;

  for (const char *p = g_strstrip (shown); *p != '\0'; p++)
    if (*p != ' ' || (out[-1] != ' ' && !(out == shown + 1 && *shown == '-')))
      *out++ = *p;
  *out = '\0';
  return shown;
}

/* Most numbers are whole, and printf() takes several times as long over one. */
static void
append_whole (double number, GString *out)
{
  char digits[MAX_DIGITS + 1];
  char *const end = digits + sizeof digits;
  char *start = end;

  for (guint64 rest = (guint64) fabs (number); rest > 0 || start == end; rest /= 10)
    *--start = (char) ('0' + rest % 10);
  if (signbit (number))
    *--start = '-';
  g_string_append_len (out, start, end - start);
}

/* Returns FALSE unless @number, which is not whole, has as few decimals as a price has. */
static gboolean
append_short (double number, GString *out)
{
  double scaled = rint (fabs (number) * SHORT_SCALE);

  if (!(scaled < 1e15) || scaled / SHORT_SCALE != fabs (number))
    return FALSE;

  append_whole (trunc (number), out);
  g_string_append_c (out, '.');
  for (guint64 rest = (guint64) scaled % SHORT_SCALE; rest > 0; rest = rest * 10 % SHORT_SCALE)
    g_string_append_c (out, (char) ('0' + rest * 10 / SHORT_SCALE));
  return TRUE;
}

void
sb_number_append (double number, GString *out)
{
  static const char *const usual[] = { "%.15g", "%.16g", "%.17g" };
  /* As plain digits, a number this large would be read back as a code. */
  static const char *const large[] = { "%.15g", "%.15e", "%.16e" };
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (fabs (number) < 1e15 && number == floor (number))
    {
      append_whole (number, out);
      return;
    }
  if (append_short (number, out))
    return;

  for (gsize i = 0; i < G_N_ELEMENTS (usual); i++)
    {
      g_ascii_formatd (text, sizeof text, fabs (number) < 1e15 ? usual[i] : large[i], number);
      if (g_ascii_strtod (text, NULL) == number)
        break;
    }
  g_string_append (out, text);
}
