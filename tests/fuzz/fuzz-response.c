/* SPDX-License-Identifier: MIT */

#include "fuzz.h"
#include "network/response.h"

/* Returns: the body, then a letter for how the response ended. */
static GBytes *
read_in_pieces (const uint8_t *data, size_t size, gsize piece_bytes)
{
  g_autoptr (SbResponse) response = sb_response_new ("GET");
  g_autofree char *copy = g_memdup2 (data, size);
  g_autoptr (GError) error = NULL;
  GString *body = g_string_new (NULL);

  for (gsize at = 0; at < size && error == NULL && !sb_response_is_whole (response);
       at += piece_bytes)
    g_string_append_len (
        body, copy + at,
        (gssize) sb_response_feed (response, copy + at, MIN (piece_bytes, size - at), &error));
  if (error == NULL && !sb_response_is_whole (response))
    sb_response_feed (response, copy, 0, &error);

  g_assert_true (error != NULL || sb_response_is_whole (response));
  g_string_append_c (body, error != NULL ? 'e' : 'w');
  return g_string_free_to_bytes (body);
}

/* How the bytes are split among reads must not matter. */
int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GBytes) at_once = read_in_pieces (data, size, size);
  g_autoptr (GBytes) in_pieces = read_in_pieces (data, size, 1 + size % 7);

  g_assert_true (g_bytes_equal (at_once, in_pieces));
  return 0;
}
