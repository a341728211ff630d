/* SPDX-License-Identifier: MIT */

/* The MCP clients whose configuration Sunaba can add itself to. */

#pragma once

#include <glib.h>

typedef struct
{
  const char *id;
  const char *title;
  const char *(*get_folder) (void);
  const char *variable; /* names a folder in place of that one */
  const char *file;
  const char *servers; /* the key that holds them */
  gboolean needs_type;
  const char *note; /* what else it needs, to be translated; or NULL */
} SbAssistant;

/* Ends with a NULL id. */
extern const SbAssistant sb_assistants[];

const SbAssistant *sb_assistant_find (const char *id);

/* Their ids, with " | " between them. */
char *sb_assistants_list_ids (void);
char *sb_assistant_get_path (const SbAssistant *assistant);

/* What to paste into its file. With NULL, the block that most clients take. */
char *sb_assistant_write_block (const SbAssistant *assistant);

gboolean sb_assistant_is_connected (const SbAssistant *assistant);
gboolean sb_any_assistant_is_connected (void);

/* Changes nothing else in the file. If it was changed, @backup is a copy from before, or NULL
 * for a new one. */
gboolean sb_assistant_connect (const SbAssistant *assistant, gboolean *has_changed, char **backup,
                               GError **error);
