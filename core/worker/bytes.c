/* SPDX-License-Identifier: MIT */

/* The native functions that turn bytes into text and back, compare them and search them. */

#include <string.h>

#include "worker/natives.h"

static SbValue
native_encode_utf8 (const SbValue *args)
{
  return sb_value_data (SB_VALUE_BYTES, args[0].data, args[0].length, NULL);
}

/* Making the string can move a small array, so it is made from a copy. */
static SbValue
copy_as (SbValueType type, const SbValue *bytes)
{
  char *copy = g_memdup2 (bytes->data, bytes->length);

  return sb_value_data (type, copy, bytes->length, copy);
}

static SbValue
native_decode_utf8 (const SbValue *args)
{
  return g_utf8_validate_len (args[0].data, args[0].length, NULL)
             ? copy_as (SB_VALUE_STRING, &args[0])
             : (SbValue){ .type = SB_VALUE_UNDEFINED };
}

static SbValue
native_decode_latin1 (const SbValue *args)
{
  return copy_as (SB_VALUE_LATIN1, &args[0]);
}

static SbValue
native_decode_utf16 (const SbValue *args)
{
  return copy_as (SB_VALUE_UTF16, &args[0]);
}

static SbValue
native_encode_hex (const SbValue *args)
{
  static const char digits[] = "0123456789abcdef";
  const guchar *bytes = (const guchar *) args[0].data;
  gsize length = args[0].length;
  char *text = g_malloc_n (length, 2);

  for (gsize i = 0; i < length; i++)
    {
      text[2 * i] = digits[bytes[i] >> 4];
      text[2 * i + 1] = digits[bytes[i] & 15];
    }

  return sb_value_data (SB_VALUE_LATIN1, text, 2 * length, text);
}

static guint
digit_value (char digit)
{
  return (digit & 15) + (digit > '9' ? 9 : 0);
}

static SbValue
native_decode_hex (const SbValue *args)
{
  const char *text = args[0].data;
  gsize length = strspn (text, "0123456789abcdefABCDEF") / 2;
  char *bytes = g_malloc (length);

  for (gsize i = 0; i < length; i++)
    bytes[i] = (char) (digit_value (text[2 * i]) << 4 | digit_value (text[2 * i + 1]));

  return sb_value_data (SB_VALUE_BYTES, bytes, length, bytes);
}

static SbValue
native_encode_base64 (const SbValue *args)
{
  char *text = g_base64_encode ((const guchar *) args[0].data, args[0].length);

  return sb_value_data (SB_VALUE_LATIN1, text, strlen (text), text);
}

static SbValue
native_decode_base64 (const SbValue *args)
{
  gsize length;
  char *bytes = (char *) g_base64_decode (args[0].data, &length);

  return sb_value_data (SB_VALUE_BYTES, bytes, length, bytes);
}

static SbValue
native_compare_bytes (const SbValue *args)
{
  gsize shared = MIN (args[0].length, args[1].length);
  int order = shared > 0 ? memcmp (args[0].data, args[1].data, shared) : 0;

  return sb_value_number (order);
}

static SbValue
native_find_bytes (const SbValue *args)
{
  const char *found = NULL;

  if (args[2].number >= 0 && args[2].number < (double) args[0].length && args[1].length > 0)
    {
      gsize start = (gsize) args[2].number;

      found = memmem (args[0].data + start, args[0].length - start, args[1].data, args[1].length);
    }

  return sb_value_number (found != NULL ? (double) (found - args[0].data) : -1);
}

const SbNative sb_bytes_natives[] = {
  { "encodeUtf8", "s", native_encode_utf8 },
  { "decodeUtf8", "b", native_decode_utf8 },
  { "decodeLatin1", "b", native_decode_latin1 },
  { "decodeUtf16", "b", native_decode_utf16 },
  { "encodeHex", "b", native_encode_hex },
  { "decodeHex", "s", native_decode_hex },
  { "encodeBase64", "b", native_encode_base64 },
  { "decodeBase64", "s", native_decode_base64 },
  { "compareBytes", "bb", native_compare_bytes },
  { "findBytes", "bvn", native_find_bytes },
  { NULL, NULL, NULL },
};
