/* SPDX-License-Identifier: MIT */

#include "base/json-writer.h"
#include "fuzz.h"

/* Each span must be one valid value, and a string must survive being rewritten. */
static void
walk (SbJson json)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GString) quoted = g_string_new (NULL);
  g_autoptr (GString) again = g_string_new (NULL);
  g_autofree char *slice = sb_json_string_slice (json, 1, 3);
  SbJson key, value;

  g_assert_true (sb_json_parse (json.text, json.length, 64, &value, NULL));
  sb_json_to_int (json, 0);
  sb_json_decode (json, text);
  sb_json_add_text (quoted, NULL, text->str, text->len);
  g_assert_true (sb_json_parse (quoted->str, quoted->len, 1, &value, NULL));
  sb_json_decode (value, again);
  g_assert_true (g_string_equal (text, again));
  g_assert_true (slice == NULL || sb_json_string_length (sb_json_of (slice)) <= 3);

  for (SbJsonIter iter = sb_json_iter (json); sb_json_next (&iter, &key, &value);)
    {
      if (key.text != NULL)
        walk (key);
      walk (value);
    }
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  SbJson json;

  if (sb_json_parse ((const char *) data, size, 64, &json, NULL))
    {
      g_assert_false (sb_json_exceeds_depth (json, 64));
      walk (json);
    }

  return 0;
}
