/* SPDX-License-Identifier: MIT */

/* What is known of the clients that hand our replies to a model.
 *
 * Each shows the model only a part of what MCP allows, and cuts what is long.
 * The protocol has no way to ask about that, so they are known by their names.
 * tests/clients holds this table to the real programs. */

#pragma once

#include "base/json.h"

typedef struct
{
  const char *client_name;
  const char *model_prefix;
  gsize page_bytes;       /* of JSON, that reach the model uncut */
  gsize error_page_bytes; /* the same, with isError */

  /* It prints an embedded file's base64 as text. */
  gboolean prints_blobs;

  /* It takes a first block that is JSON for the structured content, and fails
   * the call if that is no object. */
  gboolean parses_first_block;

  /* For an error, it prints the call's arguments, then the reply as JSON, and
   * keeps the first 64 KB of that. */
  gboolean prints_errors;
} SbQuirks;

/* @meta is a request's _meta. Returns NULL for any other client. */
const SbQuirks *sb_quirks_find (const char *client_name, SbJson meta);

/* Replaces the halves of surrogate pairs that are alone in @json with U+FFFD.
 * Codex drops a message that has one, and goes on waiting for it. */
void sb_replace_lone_surrogates (GString *json);
