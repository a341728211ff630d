/* SPDX-License-Identifier: MIT */

/* A package as a fuzzer holds it: a part's name, NUL, its content, NUL, and so on. Changing a ZIP's
 * own bytes would only ever test its checksums. */

#pragma once

#include <glib.h>

GBytes *sb_parts_zip (const guint8 *data, gsize size);

/* As LLVMFuzzerMutate(), but most of its changes leave XML well-formed. */
gsize sb_parts_mutate (guint8 *data, gsize size, gsize max_size, guint seed);
