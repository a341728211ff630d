/* SPDX-License-Identifier: MIT */

#pragma once

#include <glib.h>

/* As LLVMFuzzerMutate(), for a PDF whose streams are not compressed. Most of its changes move,
 * scale, repeat or remove what is drawn. The offsets go wrong, which the readers repair. */
gsize sb_operands_mutate (guint8 *data, gsize size, gsize max_size, guint seed);
