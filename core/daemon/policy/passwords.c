/* SPDX-License-Identifier: MIT */

#include "daemon/policy/passwords.h"

#include "base/json-writer.h"
#include "daemon/policy/metadata.h"

gboolean
sb_schema_has_password (SbJson schema)
{
  SbJson key, value;

  for (SbJsonIter iter = sb_json_iter (schema); sb_json_next (&iter, &key, &value);)
    if ((sb_json_equals (key, "format") && sb_json_equals (value, "password")) ||
        sb_schema_has_password (value))
      return TRUE;

  return FALSE;
}

/* Whether "properties" alone says which members are secret. */
static gboolean
is_told_by_properties (SbJson schema)
{
  g_autoptr (GString) rest = sb_json_new ('{');
  SbJson key, value;

  for (SbJsonIter iter = sb_json_iter (schema); sb_json_next (&iter, &key, &value);)
    if (!sb_json_equals (key, "properties") && !sb_json_equals (key, "$defs") &&
        !sb_json_equals (key, "definitions"))
      sb_json_add_member (rest, key, value);

  return !sb_setting_is_secret (sb_json_finish (rest));
}

static gboolean
hide_members (SbJson schema, SbJson object, SbMask *mask, GString *out)
{
  gboolean is_told = is_told_by_properties (schema);
  SbJson properties = sb_json_get (schema, "properties");
  gboolean has_hidden = FALSE;
  SbJson key, value;

  sb_json_open (out, NULL, '{');
  for (SbJsonIter iter = sb_json_iter (object); sb_json_next (&iter, &key, &value);)
    {
      g_autofree char *name = sb_json_to_string (key);
      g_autoptr (GString) shown = g_string_new (NULL);

      has_hidden |=
          sb_passwords_hide (is_told ? sb_json_get (properties, name) : schema, value, mask, shown);
      sb_json_add_member (out, key, sb_json_of_string (shown));
    }

  sb_json_close (out, '}');
  return has_hidden;
}

gboolean
sb_passwords_hide (SbJson schema, SbJson value, SbMask *mask, GString *out)
{
  if (!sb_setting_is_secret (schema))
    {
      sb_json_add (out, NULL, value);
      return FALSE;
    }

  if (sb_json_type (value) == SB_JSON_OBJECT)
    return hide_members (schema, value, mask, out);

  sb_mask_add_code (mask, value);
  sb_json_add_string (out, NULL, "[secret]");
  return TRUE;
}
