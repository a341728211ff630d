/* SPDX-License-Identifier: MIT */

#include "browser/storage.h"

#include <string.h>

#include "base/host-protocol.h"
#include "base/json-writer.h"
#include "browser/devtools.h"
#include "common/browser-session.h"

/* Each costs a page load when it is restored. */
#define MAX_ORIGINS 16

/* A page that writes all the time is read for at most this share of it. */
#define REST_FACTOR 4

/* A page may hang, or show a dialog. */
#define FLUSH_PATIENCE_MS 2000

typedef struct
{
  char *name;
  char *items;     /* a JSON array */
  char *left_out;  /* the same, of strings */
  guint n_changes; /* that Chromium has told of, and how many of them have been read */
  guint n_read;
  gboolean is_due; /* also without a change, as the event may have been lost with its page */
  gint64 rest_until_us;
} Origin;

typedef struct
{
  char *session;
  char *frame;
  Origin *origin; /* NULL unless it is one that is followed */

  /* While it reads. */
  Origin *reading;
  guint n_changes;
  gint64 started_us;
} Page;

static struct
{
  char *script;
  GStrv hosts;
  void (*on_change) (void);
  gboolean has_started;
  char *context; /* the default one's id */
  GPtrArray *origins;
  GHashTable *origins_by_name;
  GHashTable *pages; /* by session */
  guint rest_timer;

  GSourceOnceFunc on_flushed;
  gpointer user_data;
  guint flush_timer;
} storage;

static Origin *
find_origin (const char *name)
{
  Origin *origin;

  if (name == NULL || !g_str_has_prefix (name, "http") ||
      (storage.hosts != NULL && !sb_origin_is_among (name, (const char *const *) storage.hosts)))
    return NULL;
  if ((origin = g_hash_table_lookup (storage.origins_by_name, name)) != NULL)
    return origin;

  origin = g_memdup2 (&(Origin){ g_strdup (name), g_strdup ("[]") }, sizeof (Origin));
  g_ptr_array_add (storage.origins, origin);
  g_hash_table_insert (storage.origins_by_name, origin->name, origin);
  return origin;
}

static gboolean
has_items (const Origin *origin)
{
  return !g_str_equal (origin->items, "[]");
}

static gboolean
has_room (const Origin *origin)
{
  guint n_kept = 0;

  for (guint i = 0; i < storage.origins->len; i++)
    n_kept += has_items (storage.origins->pdata[i]);
  return has_items (origin) || n_kept < MAX_ORIGINS;
}

static void
take_reading (Origin *origin, SbJson reading)
{
  gboolean fits = has_room (origin) || sb_json_count (sb_json_get (reading, "items")) == 0;
  g_autofree char *items = fits ? sb_json_dup (sb_json_get (reading, "items")) : g_strdup ("[]");
  g_autofree char *left_out =
      fits ? sb_json_dup (sb_json_get (reading, "leftOut"))
           : g_strdup ("[\"the storage of more than " G_STRINGIFY (MAX_ORIGINS) " sites\"]");

  if (g_str_equal (items, origin->items) && g_strcmp0 (left_out, origin->left_out) == 0)
    return;

  g_free (origin->items);
  g_free (origin->left_out);
  origin->items = g_steal_pointer (&items);
  origin->left_out = g_steal_pointer (&left_out);
  storage.on_change ();
}

static void read_what_is_due (void);

/* A page that has gone on to another origin meanwhile gives nothing for the one that was meant. */
static void
on_read (SbJson result, gpointer user_data)
{
  g_autofree char *session = user_data;
  Page *page = g_hash_table_lookup (storage.pages, session);
  SbJson reading = sb_json_get (sb_json_get (result, "result"), "value");
  Origin *origin = page != NULL ? g_steal_pointer (&page->reading) : NULL;
  gint64 now_us = g_get_monotonic_time ();

  if (origin == NULL)
    return;

  origin->rest_until_us =
      now_us + REST_FACTOR * MIN (now_us - page->started_us, G_USEC_PER_SEC / 4);
  if (sb_json_equals (sb_json_get (reading, "origin"), origin->name) &&
      sb_json_type (sb_json_get (reading, "items")) == SB_JSON_ARRAY)
    {
      origin->n_read = page->n_changes;
      take_reading (origin, reading);
    }
  read_what_is_due ();
}

static void
on_world (SbJson result, gpointer session)
{
  g_autoptr (GString) params = sb_json_new ('{');

  if (result.text == NULL)
    {
      on_read (SB_JSON_NONE, session);
      return;
    }

  sb_json_add_string (params, "expression", storage.script);
  sb_json_add (params, "contextId", sb_json_get (result, "executionContextId"));
  sb_json_add_boolean (params, "awaitPromise", TRUE);
  sb_json_add_boolean (params, "returnByValue", TRUE);
  sb_json_close (params, '}');
  sb_devtools_call (session, "Runtime.evaluate", params->str, on_read, session);
}

static void
start_reading (Page *page)
{
  g_autofree char *params =
      sb_json_object ("frameId", page->frame, "worldName", "sunaba-storage", NULL);

  page->origin->is_due = FALSE;
  page->reading = page->origin;
  page->n_changes = page->origin->n_changes;
  page->started_us = g_get_monotonic_time ();
  sb_devtools_call (page->session, "Page.createIsolatedWorld", params, on_world,
                    g_strdup (page->session));
}

static void
end_flush (gpointer user_data)
{
  GSourceOnceFunc func = g_steal_pointer (&storage.on_flushed);

  storage.flush_timer = 0;
  func (storage.user_data);
}

static void
on_rested (gpointer user_data)
{
  storage.rest_timer = 0;
  read_what_is_due ();
}

/* Two readings of one origin could end in the wrong order. */
static gboolean
is_reading (gpointer session, gpointer page, gpointer origin)
{
  return origin != NULL ? ((Page *) page)->reading == origin : ((Page *) page)->reading != NULL;
}

static void
read_what_is_due (void)
{
  gint64 now_us = g_get_monotonic_time ();
  GHashTableIter iter;
  Page *page;

  g_hash_table_iter_init (&iter, storage.pages);
  while (storage.has_started && g_hash_table_iter_next (&iter, NULL, (gpointer *) &page))
    {
      if (page->origin == NULL || !page->origin->is_due || page->reading != NULL ||
          g_hash_table_find (storage.pages, is_reading, page->origin) != NULL)
        continue;

      if (storage.on_flushed != NULL || page->origin->rest_until_us <= now_us)
        start_reading (page);
      else if (storage.rest_timer == 0)
        storage.rest_timer =
            g_timeout_add_once ((page->origin->rest_until_us - now_us) / 1000 + 1, on_rested, NULL);
    }

  if (storage.on_flushed != NULL && g_hash_table_find (storage.pages, is_reading, NULL) == NULL)
    {
      g_source_remove (storage.flush_timer);
      end_flush (NULL);
    }
}

static void
page_free (gpointer data)
{
  Page *page = data;

  if (page->reading != NULL)
    page->reading->is_due = TRUE;
  g_free (page->session);
  g_free (page->frame);
  g_free (page);
}

/* The first page is the one that the browser starts with. A hidden one has the type "other". */
static void
on_attached (SbJson event)
{
  SbJson target = sb_json_get (event, "targetInfo");
  SbJson type = sb_json_get (target, "type");
  Page *page;

  if (!sb_json_equals (type, "page") && !sb_json_equals (type, "other"))
    return;
  if (storage.context == NULL)
    storage.context = sb_json_get_string (target, "browserContextId");
  if (!sb_json_equals (sb_json_get (target, "browserContextId"), storage.context))
    return;

  page = g_new0 (Page, 1);
  page->session = sb_json_get_string (event, "sessionId");
  g_hash_table_replace (storage.pages, page->session, page);
  sb_devtools_call (page->session, "DOMStorage.enable", NULL, NULL, NULL);
}

static void
on_navigated (Page *page, SbJson frame)
{
  g_autofree char *name = sb_json_get_string (frame, "securityOrigin");
  g_autofree char *params = sb_json_object ("origin", name, NULL);

  if (sb_json_get (frame, "parentId").text != NULL)
    return;

  g_free (page->frame);
  page->frame = sb_json_get_string (frame, "id");
  if ((page->origin = find_origin (name)) == NULL)
    return;

  page->origin->is_due = TRUE;
  sb_devtools_call (page->session, "Storage.trackIndexedDBForOrigin", params, NULL, NULL);
}

/* @place has the storage's key, which for a page's own is its origin and a slash. */
static void
on_changed (SbJson place)
{
  g_autofree char *key = sb_json_get_string (place, "storageKey");
  g_autofree char *name =
      key != NULL && g_str_has_suffix (key, "/") ? g_strndup (key, strlen (key) - 1) : NULL;
  Origin *origin = name != NULL ? g_hash_table_lookup (storage.origins_by_name, name) : NULL;

  if (origin != NULL && storage.has_started)
    {
      origin->n_changes++;
      origin->is_due = TRUE;
    }
}

void
sb_storage_note (const char *message)
{
  g_autofree char *session = NULL;
  SbJson params;
  Page *page;

  if (!sb_devtools_is_event (message, "Target.") &&
      !sb_devtools_is_event (message, "DOMStorage.") &&
      !sb_devtools_is_event (message, "Storage.indexedDB") &&
      !sb_devtools_is_event (message, "Page.frameNavigated\""))
    return;

  params = sb_json_get (sb_json_of (message), "params");
  session = sb_json_get_string (
      sb_devtools_is_event (message, "Target.") ? params : sb_json_of (message), "sessionId");
  page = session != NULL ? g_hash_table_lookup (storage.pages, session) : NULL;
  if (sb_devtools_is_event (message, "Target.attachedToTarget"))
    on_attached (params);
  else if (page == NULL)
    return;
  else if (sb_devtools_is_event (message, "Target.detachedFromTarget"))
    g_hash_table_remove (storage.pages, session);
  else if (sb_devtools_is_event (message, "Page."))
    on_navigated (page, sb_json_get (params, "frame"));
  else if (sb_devtools_is_event (message, "Storage."))
    on_changed (params);
  else if (sb_json_is_true (sb_json_get (sb_json_get (params, "storageId"), "isLocalStorage")))
    on_changed (sb_json_get (params, "storageId"));

  read_what_is_due ();
}

static void
take_stored (SbJson session)
{
  g_autoptr (GHashTable) lists = g_hash_table_new (NULL, NULL); /* Origin → GString */
  GHashTableIter iter;
  gpointer origin, list;
  SbJson item;

  for (SbJsonIter items = sb_json_iter (session); sb_json_next (&items, NULL, &item);)
    {
      g_autofree char *name = sb_json_get_string (item, "origin");

      if ((origin = find_origin (name)) == NULL)
        continue;
      if (!g_hash_table_contains (lists, origin))
        g_hash_table_insert (lists, origin, sb_json_new ('['));
      sb_json_add (g_hash_table_lookup (lists, origin), NULL, item);
    }

  for (g_hash_table_iter_init (&iter, lists); g_hash_table_iter_next (&iter, &origin, &list);)
    {
      g_free (((Origin *) origin)->items);
      ((Origin *) origin)->items = sb_json_end (list);
    }
}

gboolean
sb_storage_init (SbJson session, GStrv hosts, void (*on_change) (void), GError **error)
{
  storage.hosts = hosts;
  storage.on_change = on_change;
  storage.origins = g_ptr_array_new ();
  storage.origins_by_name = g_hash_table_new (g_str_hash, g_str_equal);
  storage.pages = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, page_free);
  take_stored (session);
  return g_file_get_contents (SB_HOST_PLUGIN_FOLDER "/read-storage.js", &storage.script, NULL,
                              error);
}

void
sb_storage_start (void)
{
  storage.has_started = TRUE;
}

guint
sb_storage_count_pages (void)
{
  return g_hash_table_size (storage.pages);
}

const char *
sb_storage_get_origin (guint index)
{
  return index < storage.origins->len ? ((Origin *) storage.origins->pdata[index])->name : NULL;
}

void
sb_storage_write (GString *out)
{
  for (guint i = 0; i < storage.origins->len; i++)
    sb_json_add_members (out, sb_json_of (((Origin *) storage.origins->pdata[i])->items));
}

void
sb_storage_write_left_out (GString *out)
{
  for (guint i = 0; i < storage.origins->len; i++)
    sb_json_add_members (out, sb_json_of (((Origin *) storage.origins->pdata[i])->left_out));
}

static gboolean
shows (gpointer session, gpointer page, gpointer origin)
{
  return ((Page *) page)->origin == origin;
}

void
sb_storage_write_unread (GString *out)
{
  for (guint i = 0; i < storage.origins->len; i++)
    {
      Origin *origin = storage.origins->pdata[i];

      if (origin->n_read != origin->n_changes &&
          g_hash_table_find (storage.pages, shows, origin) == NULL)
        sb_json_add_string (out, NULL, origin->name);
    }
}

void
sb_storage_flush (GSourceOnceFunc func, gpointer user_data)
{
  if (storage.on_flushed != NULL)
    {
      g_source_remove (storage.flush_timer);
      end_flush (NULL);
    }

  for (guint i = 0; i < storage.origins->len; i++)
    ((Origin *) storage.origins->pdata[i])->is_due = TRUE;

  storage.on_flushed = func;
  storage.user_data = user_data;
  storage.flush_timer = g_timeout_add_once (FLUSH_PATIENCE_MS, end_flush, NULL);
  read_what_is_due ();
}
