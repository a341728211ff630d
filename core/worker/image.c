/* SPDX-License-Identifier: MIT */

/* The file is a GVariant vardict: "engine" is the engine's build id, and
 * "code/NAME" and "source/NAME" are byte strings. It is sorted, since GVariant's
 * own lookup reads every key. */

#include "worker/image.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>

#include "base/compare.h"
#include "base/error.h"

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

static GVariant *
look_up (const char *key)
{
  gsize low = 0;
  gsize high = g_variant_n_children (image);

  while (low < high)
    {
      gsize middle = (low + high) / 2;
      g_autoptr (GVariant) entry = g_variant_get_child_value (image, middle);
      g_autoptr (GVariant) its_key = g_variant_get_child_value (entry, 0);
      int order = strcmp (key, g_variant_get_string (its_key, NULL));
      GVariant *value;

      if (order == 0)
        {
          g_variant_get_child (entry, 1, "v", &value);
          return value;
        }

      low = order > 0 ? middle + 1 : low;
      high = order < 0 ? middle : high;
    }

  return NULL;
}

gboolean
sb_image_open (int fd, GError **error)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new_from_fd (fd, FALSE, error);
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (GVariant) engine = NULL;

  if (file == NULL)
    return FALSE;

  bytes = g_mapped_file_get_bytes (file);
  image = g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE_VARDICT, bytes, TRUE));
  if ((engine = look_up ("engine")) == NULL)
    return sb_fail (error, SB_ERROR_INTERNAL, "The worker's image is damaged");

  bytecode_fits = g_str_equal (g_variant_get_string (engine, NULL), sb_image_engine_id ());
  return TRUE;
}

void
sb_image_release_pages (void)
{
  madvise ((void *) g_variant_get_data (image), g_variant_get_size (image), MADV_DONTNEED);
}

static GBytes *
get_entry (const char *prefix, const char *name)
{
  g_autofree char *key = g_strconcat (prefix, name, NULL);
  g_autoptr (GVariant) value = look_up (key);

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
add_entry (GTree *entries, const char *prefix, const char *name, GBytes *bytes)
{
  g_tree_insert (entries, g_strconcat (prefix, name, NULL),
                 g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, bytes, TRUE));
}

static gboolean
add_module (GTree *entries, const char *folder, const char *name, SbCompileFunc *compile,
            GError **error)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, error);
  g_autoptr (GBytes) source = file != NULL ? g_mapped_file_get_bytes (file) : NULL;
  g_autoptr (GBytes) code = source != NULL ? compile (name, source, error) : NULL;

  if (code == NULL)
    return FALSE;

  add_entry (entries, "source/", name, source);
  add_entry (entries, "code/", name, code);
  return TRUE;
}

gboolean
sb_image_write (const char *folder, const char *path, GBytes *self_hosted, SbCompileFunc *compile,
                GError **error)
{
  g_auto (GVariantBuilder) builder = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_VARDICT);
  g_autoptr (GTree) entries = g_tree_new_full (sb_compare_strings, NULL, g_free, NULL);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, error);
  g_autoptr (GVariant) result = NULL;

  if (dir == NULL)
    return FALSE;

  g_tree_insert (entries, g_strdup ("engine"), g_variant_new_string (sb_image_engine_id ()));
  add_entry (entries, "code/", SB_IMAGE_SELF_HOSTED, self_hosted);
  for (const char *name; (name = g_dir_read_name (dir)) != NULL;)
    if (!add_module (entries, folder, name, compile, error))
      return FALSE;

  for (GTreeNode *node = g_tree_node_first (entries); node != NULL; node = g_tree_node_next (node))
    g_variant_builder_add (&builder, "{sv}", g_tree_node_key (node), g_tree_node_value (node));

  result = g_variant_ref_sink (g_variant_builder_end (&builder));
  return g_file_set_contents (path, g_variant_get_data (result),
                              (gssize) g_variant_get_size (result), error);
}
