/* SPDX-License-Identifier: MIT */

#include "browser/jar.h"

#include "base/json-writer.h"

/* Each table goes from what identifies a cookie to its JSON. */
static struct
{
  GHashTable *before; /* the browser's, when they were last stored */
  GHashTable *now;
  char *stored; /* the session, as far as is known; NULL for none */
  char *offered;
  SbStoredFunc func;
} jar;

static char *
identify (SbJson cookie)
{
  SbJson partition = sb_json_get (cookie, "partitionKey");
  g_autofree char *name = sb_json_get_string (cookie, "name");
  g_autofree char *domain = sb_json_get_string (cookie, "domain");
  g_autofree char *path = sb_json_get_string (cookie, "path");
  g_autofree char *site = sb_json_get_string (partition, "topLevelSite");

  return sb_json_object (
      "name", name, "domain", domain, "path", path, "site", site, "isCrossSite",
      sb_json_is_true (sb_json_get (partition, "hasCrossSiteAncestor")) ? "" : NULL, NULL);
}

/* A cookie of a credentialless frame has a partition with no name, and would come back in none. */
static gboolean
is_worth_keeping (SbJson cookie)
{
  SbJson partition, is_opaque, is_for_session, expires;

  sb_json_unpack (cookie, "partitionKey", &partition, "partitionKeyOpaque", &is_opaque, "session",
                  &is_for_session, "expires", &expires, NULL);
  return (partition.text != NULL || is_opaque.text == NULL) &&
         (sb_json_is_true (is_for_session) ||
          sb_json_to_double (expires, 0) * G_USEC_PER_SEC > (double) g_get_real_time ());
}

static GHashTable *
index_cookies (SbJson cookies)
{
  GHashTable *table = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  SbJson cookie;

  for (SbJsonIter iter = sb_json_iter (cookies); sb_json_next (&iter, NULL, &cookie);)
    if (is_worth_keeping (cookie))
      g_hash_table_insert (table, identify (cookie), sb_json_dup (cookie));
  return table;
}

/* Either cookie may be NULL. */
static gboolean
agree_in (const char *member, const char *cookie, const char *other)
{
  g_autofree char *text = sb_json_get_string (sb_json_of (cookie), member);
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

/* Returns: (nullable): the stored session with this run's changes. */
static char *
merge (void)
{
  g_autoptr (GHashTable) session = index_cookies (sb_json_of (jar.stored));
  g_autoptr (GList) keys =
      g_list_concat (g_hash_table_get_keys (jar.before), g_hash_table_get_keys (jar.now));
  GHashTableIter iter;
  gpointer cookie;
  GString *out;

  for (GList *key = keys; key != NULL; key = key->next)
    apply_change (session, key->data);
  if (g_hash_table_size (session) == 0)
    return NULL;

  out = sb_json_new ('[');
  for (g_hash_table_iter_init (&iter, session); g_hash_table_iter_next (&iter, NULL, &cookie);)
    sb_json_add (out, NULL, sb_json_of (cookie));
  return g_string_free (g_string_append_c (out, ']'), FALSE);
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

  g_free (jar.stored);
  if (sb_json_is_true (sb_json_get (sb_message_json (result), "isStale")))
    {
      jar.stored = sb_json_get_string (sb_message_json (result), "session");
      offer ();
      return;
    }

  jar.stored = g_steal_pointer (&offered);
  g_hash_table_unref (jar.before);
  jar.before = g_steal_pointer (&jar.now);
  jar.func (NULL);
}

static void
offer (void)
{
  static const sunaba_listener listener = { .done = on_answered };
  g_autofree char *digest =
      jar.stored != NULL ? g_compute_checksum_for_string (G_CHECKSUM_SHA256, jar.stored, -1) : NULL;
  g_autofree char *params = NULL;

  jar.offered = merge ();
  params = sb_json_object ("session", jar.offered, "replaces", digest, NULL);
  sb_host_call (NULL, "vault.swap-session", sb_json_of (params), &listener, NULL);
}

static gboolean
differs_from (gpointer key, gpointer cookie, gpointer other_table)
{
  return g_strcmp0 (cookie, g_hash_table_lookup (other_table, key)) != 0;
}

void
sb_jar_update (SbJson cookies, SbStoredFunc func)
{
  g_clear_pointer (&jar.now, g_hash_table_unref);
  jar.now = index_cookies (cookies);
  jar.func = func;
  if (jar.before == NULL)
    jar.before = g_hash_table_ref (jar.now);

  if (g_hash_table_size (jar.now) != g_hash_table_size (jar.before) ||
      g_hash_table_find (jar.now, differs_from, jar.before) != NULL)
    offer ();
  else
    func (NULL);
}
