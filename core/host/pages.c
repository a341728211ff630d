/* SPDX-License-Identifier: MIT */

#include "host/pages.h"

#include <glib.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

typedef ElfW (Phdr) Segment;
typedef ElfW (Dyn) Tag;

static char *
address_of (const struct dl_phdr_info *object, const Segment *segment)
{
  return GSIZE_TO_POINTER (object->dlpi_addr + segment->p_vaddr);
}

/* The read-only pages of such an object differ from its file. */
static gboolean
has_text_relocations (const struct dl_phdr_info *object)
{
  for (int i = 0; i < object->dlpi_phnum; i++)
    if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
      for (const Tag *tag = (gpointer) address_of (object, &object->dlpi_phdr[i]);
           tag->d_tag != DT_NULL; tag++)
        if (tag->d_tag == DT_TEXTREL || (tag->d_tag == DT_FLAGS && tag->d_un.d_val & DF_TEXTREL))
          return TRUE;

  return FALSE;
}

/* The loader maps whole pages, and no two segments share one. */
static void
release (char *start, gsize length)
{
  gsize lead = GPOINTER_TO_SIZE (start) % sysconf (_SC_PAGESIZE);

  madvise (start - lead, lead + length, MADV_DONTNEED);
}

static int
release_object (struct dl_phdr_info *object, size_t size, void *user_data)
{
  if (has_text_relocations (object))
    return 0;

  /* The first segment holds this table, and reading that would bring it back. */
  for (int i = object->dlpi_phnum - 1; i >= 0; i--)
    {
      const Segment *segment = &object->dlpi_phdr[i];

      if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W))
        release (address_of (object, segment), segment->p_filesz);
    }

  return 0;
}

void
sb_pages_release (void)
{
  dl_iterate_phdr (release_object, NULL);
}
