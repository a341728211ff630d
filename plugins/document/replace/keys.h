/* SPDX-License-Identifier: MIT */

/* The option `replacements`, checked, and what became of each key. */

#pragma once

#include "base/json.h"
#include "document/replace/matcher.h"

typedef struct SbKey SbKey;

/* A list of objects, for each of which a table's row is repeated. */
typedef struct
{
  SbKey *name;
  GPtrArray *items;     /* each a GHashTable: SbKey → its text */
  GHashTable *keys;     /* the SbKeys of all items, and the name */
  gboolean has_own_key; /* one that has no value outside the items */
  gboolean has_row;
} SbRowList;

struct SbKey
{
  char *text;
  char *value;        /* NULL for one that is only a list's, or its items' */
  SbRowList *named;   /* the list that this is the name of, or NULL */
  SbRowList *owner;   /* the first list whose items have it, or NULL */
  gboolean is_shared; /* by the items of several lists */

  guint count;
  guint n_echoes;    /* in what repeats other content, for programs that cannot show that */
  GPtrArray *places; /* static strings: where it was found and left */
};

typedef struct
{
  GPtrArray *all; /* of SbKey, in the order given */
  GHashTable *by_text;
  GPtrArray *lists;
  SbMatcher *matcher; /* whose words are SbKeys */
  gsize n_bytes;
} SbKeys;

SbKeys *sb_keys_new (SbJson replacements, GError **error);
void sb_keys_free (SbKeys *keys);

/* Records that @key, or each key that is in @text, stays in @place. */
void sb_key_leave (SbKey *key, const char *place);
void sb_keys_leave (SbKeys *keys, const char *text, const char *place);

/* Fails with "The key "KEY" …". */
gboolean sb_key_fail (const SbKey *key, GError **error, const char *problem);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbKeys, sb_keys_free)
