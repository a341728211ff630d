/* SPDX-License-Identifier: MIT */

/* The image: the built-in JavaScript modules and their bytecode, in one file
 * that is written at build time and that workers can only read. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Maps the image for the life of the process. */
gboolean sb_image_open (int fd, GError **error);

/* The kernel maps far more of the file than was read. What is needed again comes back by itself. */
void sb_image_release_pages (void);

/* Return: (transfer full) (nullable): the data is 8-byte aligned and stays
 * mapped. There is no bytecode once the engine has been upgraded under the
 * image; the worker then compiles from source. */
GBytes *sb_image_get_source (const char *name);
GBytes *sb_image_get_bytecode (const char *name);

/* The entry with the bytecode of the engine's own library functions. */
#define SB_IMAGE_SELF_HOSTED "self-hosted"

/* Identifies the build of the engine that this process has loaded. */
const char *sb_image_engine_id (void);

typedef GBytes *SbCompileFunc (const char *name, GBytes *source, GError **error);

/* Has @compile make bytecode of each file in @folder, and writes the image to @path. */
gboolean sb_image_write (const char *folder, const char *path, GBytes *self_hosted,
                         SbCompileFunc *compile, GError **error);

G_END_DECLS
