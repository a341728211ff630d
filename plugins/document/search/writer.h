/* SPDX-License-Identifier: MIT */

/* Writes to the index on a thread, while the next files are read. */

#pragma once

#include "document/search/index.h"

typedef struct SbIndexWriter SbIndexWriter;

SbIndexWriter *sb_index_writer_new (SbStore *store);

/* Waits for what is under way. */
void sb_index_writer_free (SbIndexWriter *writer);

/* Does sb_index_put() in its turn, or sb_index_remove() if @outcome is NULL. Takes the outcome's
 * document. @entry and the outcome's settings must outlive @writer. A failure may be that of an
 * earlier change. */
gboolean sb_index_writer_put (SbIndexWriter *writer, const sunaba_entry *entry,
                              const SbOutcome *outcome, GError **error);

/* From a change until this has returned TRUE, nothing else may use the store. */
gboolean sb_index_writer_wait (SbIndexWriter *writer, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbIndexWriter, sb_index_writer_free)
