/* SPDX-License-Identifier: MIT */

/* Puts a server's elicitation to the user, one field at a time, as questions of a run. */

#pragma once

#include "mcp-client/definition.h"

typedef struct SbForm SbForm;

/* @result is that of elicitation/create. The form is then freed. */
typedef void (*SbFormFunc) (SbJson result, gpointer user_data);

/* Whether @params, those of elicitation/create, are a form of a size that a person can fill in. */
gboolean sb_form_is_supported (SbJson params);

/* @func runs after this has returned. */
SbForm *sb_form_start (SbDefinition *definition, SbJson task_id, SbJson params, SbFormFunc func,
                       gpointer user_data);

/* Withdraws the question. Its function does not run. */
void sb_form_cancel (SbForm *form);
