/* SPDX-License-Identifier: MIT */

/* The file is a GVariant vardict: "engine" is the engine's build id, and
 * "source/NAME" and "code/NAME" are byte strings. */

#include "worker/image.h"

#include <link.h>
#include <string.h>

#include "base/error.h"
#include "worker/engine.h"

static GVariant *image;
static gboolean bytecode_fits;

static gsize
pad (gsize size)
{
  return (size + 3) & ~(gsize) 3;
}

static int
find_build_id (struct dl_phdr_info *library, size_t size, void *data)
{
  char **id = data;

  if (strstr (library->dlpi_name, "libmozjs") == NULL)
    return 0;

  for (int i = 0; i < library->dlpi_phnum; i++)
    {
      const ElfW (Phdr) *segment = &library->dlpi_phdr[i];
      const guchar *p = GSIZE_TO_POINTER (library->dlpi_addr + segment->p_vaddr);
      const guchar *end = p + segment->p_memsz;

      while (segment->p_type == PT_NOTE && p < end)
        {
          const ElfW (Nhdr) *note = (gconstpointer) p;

          p += sizeof *note + pad (note->n_namesz);
          if (note->n_type == NT_GNU_BUILD_ID)
            {
              *id = g_base64_encode (p, note->n_descsz);
              return 1;
            }
          p += pad (note->n_descsz);
        }
    }

  return 1;
}

const char *
sb_image_engine_id (void)
{
  static char *id;

  if (id == NULL)
    dl_iterate_phdr (find_build_id, &id);

  /* Without a build id, no bytecode is known to fit. */
  if (id == NULL)
    id = g_uuid_string_random ();

  return id;
}

gboolean
sb_image_open (int fd, GError **error)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new_from_fd (fd, FALSE, error);
  g_autoptr (GBytes) bytes = NULL;
  const char *engine;

  if (file == NULL)
    return FALSE;

  bytes = g_mapped_file_get_bytes (file);
  image = g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE_VARDICT, bytes, TRUE));
  if (!g_variant_lookup (image, "engine", "&s", &engine))
    return sb_fail (error, SB_ERROR_INTERNAL, "The worker's image is damaged");

  bytecode_fits = g_str_equal (engine, sb_image_engine_id ());
  return TRUE;
}

static GBytes *
get_entry (const char *prefix, const char *name)
{
  g_autofree char *key = g_strconcat (prefix, name, NULL);
  g_autoptr (GVariant) value = g_variant_lookup_value (image, key, G_VARIANT_TYPE_BYTESTRING);

  return value != NULL ? g_variant_get_data_as_bytes (value) : NULL;
}

GBytes *
sb_image_get_source (const char *name)
{
  return get_entry ("source/", name);
}

GBytes *
sb_image_get_bytecode (const char *name)
{
  return bytecode_fits ? get_entry ("code/", name) : NULL;
}

static void
add_entry (GVariantBuilder *entries, const char *prefix, const char *name, GBytes *bytes)
{
  g_autofree char *key = g_strconcat (prefix, name, NULL);

  g_variant_builder_add (entries, "{sv}", key,
                         g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, bytes, TRUE));
}

static gboolean
add_module (GVariantBuilder *entries, const char *folder, const char *name, GError **error)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, error);
  g_autoptr (GBytes) source = file != NULL ? g_mapped_file_get_bytes (file) : NULL;
  g_autoptr (GBytes) code = source != NULL ? sb_engine_compile (name, source, error) : NULL;

  if (code == NULL)
    return FALSE;

  add_entry (entries, "source/", name, source);
  add_entry (entries, "code/", name, code);
  return TRUE;
}

gboolean
sb_image_write (const char *folder, const char *path, GError **error)
{
  g_auto (GVariantBuilder) entries = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_VARDICT);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, error);
  g_autoptr (GBytes) self_hosted = NULL;
  g_autoptr (GVariant) result = NULL;

  if (dir == NULL || !sb_engine_start (NULL, &self_hosted, error))
    return FALSE;

  g_variant_builder_add (&entries, "{sv}", "engine", g_variant_new_string (sb_image_engine_id ()));
  add_entry (&entries, "code/", SB_IMAGE_SELF_HOSTED, self_hosted);
  for (const char *name; (name = g_dir_read_name (dir)) != NULL;)
    if (!add_module (&entries, folder, name, error))
      return FALSE;

  result = g_variant_ref_sink (g_variant_builder_end (&entries));
  return g_file_set_contents (path, g_variant_get_data (result),
                              (gssize) g_variant_get_size (result), error);
}
