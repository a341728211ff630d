/* SPDX-License-Identifier: MIT */

#include "common/toml.h"

#include <sstream>

#define TOML_EXCEPTIONS 0
#include <toml++/toml.h>

char *
sb_toml_to_json (const char *text, char **problem)
{
  const toml::parse_result parsed = toml::parse (text);
  std::ostringstream json;

  /* The parser's own words may quote the file, which holds keys. */
  if (!parsed)
    {
      *problem =
          g_strdup_printf ("not valid TOML, at line %u", parsed.error ().source ().begin.line);
      return nullptr;
    }

  json << toml::json_formatter{ parsed.table () };
  return g_strdup (json.str ().c_str ());
}
