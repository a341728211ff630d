/* SPDX-License-Identifier: MIT */

#include "base/words/failures.h"

#include <string.h>

static char *
get_error_text (SbJson task)
{
  SbJsonIter blocks = sb_json_iter (sb_json_get (sb_json_get (task, "result"), "content"));
  SbJson block;

  return sb_json_get (task, "errorCode").text != NULL && sb_json_next (&blocks, NULL, &block)
             ? sb_json_get_string (block, "text")
             : NULL;
}

/* The error has the same words, but other names may stand between them and the code. */
GStrv
sb_list_failed_calls (SbJson task)
{
  g_auto (GStrv) lines =
      sb_json_to_strv (sb_json_get (sb_json_get (task, "receipt"), "failedCalls"));
  g_autofree char *error = lines[0] != NULL ? get_error_text (task) : NULL;
  g_autoptr (GStrvBuilder) others = g_strv_builder_new ();

  for (char **line = lines; *line != NULL; line++)
    if (error == NULL || strchr (*line, ' ') == NULL || strstr (error, strchr (*line, ' ')) == NULL)
      g_strv_builder_add (others, *line);

  return g_strv_builder_end (others);
}
