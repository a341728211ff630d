/* SPDX-License-Identifier: MIT */

#include "browser/jar.h"

#include <string.h>

#include "base/bounds.h"
#include "base/json-writer.h"
#include "common/browser-session.h"

/* For what stands around the session as it is stored. */
#define MARGIN_BYTES 1024

/* Each table goes from what identifies an item to its JSON. */
static struct
{
  GHashTable *before; /* the browser's, when they were last stored */
  GHashTable *now;
  char *stored; /* the session, as far as is known; NULL for none */
  char *digest;
  char *offered;
  GStrv hosts;
  gboolean has_dropped;
  SbStoredFunc func;
} jar;

static char *
identify (SbJson item)
{
  static const char *const members[] = { "name",     "domain", "path", "origin",
                                         "database", "store",  "key",  NULL };
  SbJson partition = sb_json_get (item, "partitionKey");
  GString *identity = sb_json_new ('{');

  for (const char *const *member = members; *member != NULL; member++)
    sb_json_add (identity, *member, sb_json_get (item, *member));
  sb_json_add (identity, "site", sb_json_get (partition, "topLevelSite"));
  sb_json_add_boolean (identity, "isCrossSite",
                       sb_json_is_true (sb_json_get (partition, "hasCrossSiteAncestor")));
  return sb_json_end (identity);
}

/* A cookie of a credentialless frame has a partition with no name, and would come back in none. */
static gboolean
is_worth_keeping (SbJson cookie)
{
  SbJson partition, is_opaque, is_for_session, expires;

  sb_json_unpack (cookie, "partitionKey", &partition, "partitionKeyOpaque", &is_opaque, "session",
                  &is_for_session, "expires", &expires, NULL);
  return (partition.text != NULL || is_opaque.text == NULL) &&
         (expires.text == NULL || sb_json_is_true (is_for_session) ||
          sb_json_to_double (expires, 0) * G_USEC_PER_SEC > (double) g_get_real_time ());
}

static GHashTable *
index_items (SbJson items, GStrv hosts)
{
  GHashTable *table = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (items); sb_json_next (&iter, NULL, &item);)
    if (is_worth_keeping (item) &&
        (hosts == NULL || sb_item_is_for (item, (const char *const *) hosts)))
      g_hash_table_insert (table, identify (item), sb_json_dup (item));
  return table;
}

/* Either item may be NULL. */
static gboolean
agree_in (const char *member, const char *item, const char *other)
{
  g_autofree char *text = sb_json_get_string (sb_json_of (item), member);
  g_autofree char *other_text = sb_json_get_string (sb_json_of (other), member);

  return g_strcmp0 (text, other_text) == 0;
}

/* A new value always counts. To remove or prolong a value says nothing about another one, which a
 * login in another run may have put in its place. */
static void
apply_change (GHashTable *session, const char *key)
{
  const char *before = g_hash_table_lookup (jar.before, key);
  const char *now = g_hash_table_lookup (jar.now, key);
  gboolean is_new =
      now != NULL && !(agree_in ("value", now, before) && agree_in ("raw", now, before));

  if (g_strcmp0 (before, now) == 0 ||
      (!is_new && !agree_in ("value", before, g_hash_table_lookup (session, key))))
    return;

  if (now != NULL)
    g_hash_table_insert (session, g_strdup (key), g_strdup (now));
  else
    g_hash_table_remove (session, key);
}

/* The bytes that @item takes inside a JSON string. */
static gsize
measure (const char *item)
{
  gsize bytes = strlen (item) + 1;

  for (; (item = strpbrk (item, "\"\\")) != NULL; item++)
    bytes++;
  return bytes;
}

/* What is kept or dropped as a whole: a database, or one key of localStorage. NULL for a cookie. */
static char *
name_part (SbJson item)
{
  SbJson origin, database, key;
  GString *name;

  sb_json_unpack (item, "origin", &origin, "database", &database, "key", &key, NULL);
  if (origin.text == NULL)
    return NULL;

  name = sb_json_new ('{');
  sb_json_add (name, "origin", origin);
  sb_json_add (name, database.text != NULL ? "database" : "key",
               database.text != NULL ? database : key);
  return sb_json_end (name);
}

static gboolean
is_in_dropped_part (gpointer key, gpointer item, gpointer sizes)
{
  g_autofree char *part = name_part (sb_json_of (item));

  return part != NULL && !g_hash_table_contains (sizes, part);
}

static int
compare_parts (gconstpointer a, gconstpointer b, gpointer sizes)
{
  return GPOINTER_TO_INT (g_hash_table_lookup (sizes, b)) -
         GPOINTER_TO_INT (g_hash_table_lookup (sizes, a));
}

/* A login is small, and what is large is a cache. So the largest parts of the storage go first. */
static void
make_fit (GHashTable *session)
{
  g_autoptr (GHashTable) sizes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GList) parts = NULL;
  gsize total = MARGIN_BYTES;
  GHashTableIter iter;
  gpointer item;

  for (g_hash_table_iter_init (&iter, session); g_hash_table_iter_next (&iter, NULL, &item);)
    {
      char *part = name_part (sb_json_of (item));

      total += measure (item);
      if (part != NULL)
        g_hash_table_insert (
            sizes, part,
            GSIZE_TO_POINTER (GPOINTER_TO_SIZE (g_hash_table_lookup (sizes, part)) +
                              measure (item)));
    }
  if (total <= SB_MAX_SESSION_BYTES)
    return;

  parts = g_list_sort_with_data (g_hash_table_get_keys (sizes), compare_parts, sizes);
  for (GList *part = parts; part != NULL && total > SB_MAX_SESSION_BYTES; part = part->next)
    {
      total -= GPOINTER_TO_SIZE (g_hash_table_lookup (sizes, part->data));
      g_hash_table_remove (sizes, part->data);
    }
  jar.has_dropped |= g_hash_table_foreach_remove (session, is_in_dropped_part, sizes) > 0;
}

/* Returns: (nullable): the stored session with this run's changes. */
static char *
merge (void)
{
  g_autoptr (GHashTable) session = index_items (sb_json_of (jar.stored), NULL);
  g_autoptr (GList) keys =
      g_list_concat (g_hash_table_get_keys (jar.before), g_hash_table_get_keys (jar.now));
  GHashTableIter iter;
  gpointer item;
  GString *out;

  for (GList *key = keys; key != NULL; key = key->next)
    apply_change (session, key->data);
  make_fit (session);
  if (g_hash_table_size (session) == 0)
    return NULL;

  out = sb_json_new ('[');
  for (g_hash_table_iter_init (&iter, session); g_hash_table_iter_next (&iter, NULL, &item);)
    sb_json_add (out, NULL, sb_json_of (item));
  return sb_json_end (out);
}

/* Takes @session. */
static void
set_stored (char *session)
{
  g_free (jar.stored);
  g_free (jar.digest);
  jar.stored = session;
  jar.digest =
      session != NULL ? g_compute_checksum_for_string (G_CHECKSUM_SHA256, session, -1) : NULL;
}

static void offer (void);

static void
on_answered (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  g_autofree char *offered = g_steal_pointer (&jar.offered);

  /* After a failure, the changes go with the next ones. */
  if (failure != NULL)
    {
      jar.func (failure);
      return;
    }

  if (sb_json_is_true (sb_json_get (sb_message_json (result), "isStale")))
    {
      set_stored (sb_json_get_string (sb_message_json (result), "session"));
      offer ();
      return;
    }

  set_stored (g_steal_pointer (&offered));
  g_hash_table_unref (jar.before);
  jar.before = g_steal_pointer (&jar.now);
  jar.func (NULL);
}

static void
offer (void)
{
  static const sunaba_listener listener = { .done = on_answered };
  g_autofree char *params = NULL;

  jar.offered = merge ();
  params = sb_json_object ("session", jar.offered, "replaces", jar.digest, NULL);
  sb_host_call (NULL, "vault.swap-session", sb_json_of (params), &listener, NULL);
}

static gboolean
differs_from (gpointer key, gpointer item, gpointer other_table)
{
  return g_strcmp0 (item, g_hash_table_lookup (other_table, key)) != 0;
}

void
sb_jar_update (SbJson items, SbStoredFunc func)
{
  g_clear_pointer (&jar.now, g_hash_table_unref);
  jar.now = index_items (items, jar.hosts);
  jar.func = func;
  if (jar.before == NULL)
    jar.before = g_hash_table_ref (jar.now);

  if (g_hash_table_size (jar.now) != g_hash_table_size (jar.before) ||
      g_hash_table_find (jar.now, differs_from, jar.before) != NULL)
    offer ();
  else
    func (NULL);
}

void
sb_jar_init (GStrv hosts)
{
  jar.hosts = hosts;
}

void
sb_jar_note_stored (const char *session)
{
  set_stored (g_strdup (session));
}

const char *
sb_jar_get_digest (void)
{
  return jar.digest;
}

void
sb_jar_write_left_out (GString *out)
{
  sb_json_add_string (out, NULL,
                      jar.has_dropped
                          ? "the largest parts of the sites' storage, since a session may hold 2 MB"
                          : NULL);
}
