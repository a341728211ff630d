/* SPDX-License-Identifier: MIT */

#include "archive/links.h"

#include "archive/names.h"

/* Bounds how often an archive is read again. */
#define MAX_COPIES (16 * SB_COPIES_A_PASS)

typedef struct
{
  int number;
  gint64 size;
  guint n_copies;
} Original;

struct SbLinks
{
  GHashTable *originals; /* by each name that they now have; counted references */
};

SbLinks *
sb_links_new (void)
{
  SbLinks *links = g_new (SbLinks, 1);

  links->originals = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_rc_box_release);
  return links;
}

void
sb_links_free (SbLinks *links)
{
  g_hash_table_unref (links->originals);
  g_free (links);
}

/* Returns: (transfer full) (nullable) */
static Original *
resolve (SbLinks *links, SbEntry *entry, const char *target)
{
  g_autofree char *name = sb_name_tidy (target);
  Original *original = g_hash_table_lookup (links->originals, name);

  if (original == NULL || original->n_copies == MAX_COPIES)
    return NULL;

  original->n_copies++;
  entry->original = original->number;
  entry->size = original->size;
  entry->skip_reason = NULL;
  return g_rc_box_acquire (original);
}

void
sb_links_follow (SbLinks *links, SbEntry *entry, const char *target)
{
  Original *original = NULL;

  if (target != NULL && !entry->is_folder)
    original = resolve (links, entry, target);
  else if (entry->skip_reason == NULL && !entry->is_folder)
    original = g_rc_box_dup (sizeof (Original), (&(Original){ entry->number, entry->size }));

  if (original != NULL)
    g_hash_table_insert (links->originals, g_strdup (entry->name), original);
  else
    g_hash_table_remove (links->originals, entry->name);
}
