/* SPDX-License-Identifier: MIT */

/* tools/list, with all its pages. */

#pragma once

#include "mcp-client/rpc.h"

typedef struct
{
  GString *tools;      /* a list, masked */
  GHashTable *schemas; /* name → inputSchema, of the tools whose calls need headers */
  gint64 ttl_ms;       /* how long a modern server says that it holds, or -1 */
} SbListing;

/* Takes @listing. If that is NULL, @failure tells why. */
typedef void (*SbListingFunc) (SbListing *listing, const SbAnswer *failure, gpointer user_data);

/* To stop it, close @rpc. */
void sb_list_tools (SbRpc *rpc, SbListingFunc func, gpointer user_data);
void sb_listing_free (SbListing *listing);

/* Whether calls repeat parts of themselves in headers. */
gboolean sb_uses_headers (SbRpc *rpc);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbListing, sb_listing_free)
