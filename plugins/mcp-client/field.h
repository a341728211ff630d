/* SPDX-License-Identifier: MIT */

/* One field of a server's form, as a question and an answer in text. */

#pragma once

#include "base/json.h"

typedef struct
{
  char *name;
  SbJson schema;
  gboolean is_required;
} SbField;

/* Appends what the user is told of it. */
void sb_field_describe (const SbField *field, GString *text);

/* Adds "choices" and "secret" to the parameters of questions.ask, where they fit. */
void sb_field_add_options (const SbField *field, GString *params);

/* Adds the value that @answer stands for, if any, to the open object @content. The error's message
 * is for the user, who is asked again. */
gboolean sb_field_read (const SbField *field, const char *answer, GString *content, GError **error);
