/* SPDX-License-Identifier: MIT */

#include "daemon/capability/spares.h"

#include <string.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "sandbox/family.h"

#define KEEP_MS (10 * 60 * 1000)

/* The total holds once none has loaded for a moment. Until then a run may be about to take one. */
#define SETTLE_MS 1000
#ifdef __SANITIZE_ADDRESS__
#define MAX_TOTAL_BYTES (256 * SB_MIB)
#else
#define MAX_TOTAL_BYTES (7 * SB_MIB)
#endif

/* The run's reply is out by then, and has not had to share the processor. */
#define REPLACE_DELAY_MS 20

#define MODULE_NAME "@deeptask/sandbox"
#define MAX_IMPORT_BYTES 400

typedef struct
{
  SbPlugin *plugin;
  SbSandbox *sandbox; /* NULL until it is started */
  char *stamp;        /* of what it was started from */
  guint timer;        /* starts it, and then ends it */
} Spare;

/* The one that was wanted last comes first. */
static GQueue spares;
static guint settle_timer;

static void
drop (Spare *spare)
{
  g_queue_remove (&spares, spare);
  sb_clear_source (&spare->timer);
  g_clear_pointer (&spare->sandbox, sb_sandbox_free);
  g_free (spare->stamp);
  g_free (spare);
}

static Spare *
find (const SbPlugin *plugin)
{
  for (GList *link = spares.head; link != NULL; link = link->next)
    if (((Spare *) link->data)->plugin == plugin)
      return link->data;

  return NULL;
}

/* Its proportional set size and its /tmp. */
static gsize
measure (const Spare *spare)
{
  SbShares shares;
  pid_t pid;

  if (spare->sandbox == NULL || !sb_sandbox_is_loaded (spare->sandbox))
    return 0;

  pid = sb_sandbox_get_pid (spare->sandbox);
  shares = sb_family_get_shares (pid);
  return sb_family_get_use (pid).anonymous_bytes + shares.file_bytes + shares.shared_bytes +
         sb_family_get_tmp_bytes (pid);
}

static void
keep_within_total (gpointer user_data)
{
  gsize total = 0;

  settle_timer = 0;
  for (GList *link = spares.head, *next; link != NULL; link = next)
    {
      gsize bytes = measure (link->data);

      next = link->next;
      if (total + bytes > MAX_TOTAL_BYTES)
        drop (link->data);
      else
        total += bytes;
    }
}

static void
on_loaded (SbSandbox *sandbox, gpointer user_data)
{
  sb_sandbox_set_frozen (sandbox, TRUE);
  sb_clear_source (&settle_timer);
  settle_timer = g_timeout_add_once (SETTLE_MS, keep_within_total, NULL);
}

/* A plugin that speaks unasked is not waiting. */
static void
on_frame (SbSandbox *sandbox, const SbFrame *frame, gpointer spare)
{
  drop (spare);
}

/* It is not replaced. The next call starts a sandbox, and gets the error at first hand. */
static void
on_ended (SbSandbox *sandbox, const GError *reason, gpointer spare)
{
  g_debug ("A spare sandbox ended: %s", reason->message);
  drop (spare);
}

static void
on_expired (gpointer user_data)
{
  Spare *spare = user_data;

  spare->timer = 0;
  drop (spare);
}

/* The stamp comes first, so that a change during the start outdates the sandbox. */
static void
start (gpointer user_data)
{
  static const SbSandboxHandlers handlers = { on_loaded, on_frame, on_ended };
  Spare *spare = user_data;
  SbPlugin *plugin = spare->plugin;

  spare->timer = 0;
  if (!plugin->env->lifetime->is_stopping &&
      sb_plugins_lookup (sb_plugins_of (plugin), plugin->id) == plugin &&
      (spare->stamp = sb_sandbox_get_stamp (plugin)) != NULL)
    spare->sandbox =
        sb_sandbox_start (plugin, (SbExtras){ .is_spare = TRUE }, &handlers, spare, NULL);

  if (spare->sandbox != NULL)
    spare->timer = g_timeout_add_once (KEEP_MS, on_expired, spare);
  else
    drop (spare);
}

static void
want (SbPlugin *plugin, guint delay_ms)
{
  Spare *spare = find (plugin);

  if (spare == NULL)
    spare = g_memdup2 (&(Spare){ plugin }, sizeof (Spare));

  sb_clear_source (&spare->timer);
  spare->timer = spare->sandbox != NULL ? g_timeout_add_once (KEEP_MS, on_expired, spare)
                                        : g_timeout_add_once (delay_ms, start, spare);

  g_queue_remove (&spares, spare);
  g_queue_push_head (&spares, spare);
}

/* This is a guess, and the daemon parses no JavaScript for it: what stands between the module's
 * name and the brace before that. A wrong guess costs a start, and grants nothing. */
static SbJson
guess_imports (SbJson source)
{
  const char *name = memmem (source.text, source.length, MODULE_NAME, strlen (MODULE_NAME));
  gsize reach = name != NULL ? MIN (name - source.text, MAX_IMPORT_BYTES) : 0;
  const char *brace = name != NULL ? memrchr (name - reach, '{', reach) : NULL;

  return brace != NULL ? sb_json_view (brace, name - brace) : SB_JSON_NONE;
}

void
sb_spares_expect (SbPlugins *plugins, SbJson source)
{
  SbJson imports = guess_imports (source);

  for (guint i = 0; imports.text != NULL && i < plugins->all->len; i++)
    {
      SbPlugin *plugin = plugins->all->pdata[i];

      if (sb_plugin_offers_capability (plugin) && !plugin->is_session_plugin &&
          memmem (imports.text, imports.length, plugin->id, strlen (plugin->id)) != NULL)
        want (plugin, 0);
    }
}

void
sb_spares_replace (SbPlugin *plugin)
{
  want (plugin, REPLACE_DELAY_MS);
}

SbSandbox *
sb_spares_take (SbPlugin *plugin, const SbSandboxHandlers *handlers, gpointer user_data)
{
  Spare *spare = find (plugin);
  g_autofree char *stamp = NULL;
  SbSandbox *sandbox = NULL;

  if (spare == NULL)
    return NULL;

  stamp = spare->sandbox != NULL ? sb_sandbox_get_stamp (plugin) : NULL;
  if (stamp != NULL && g_str_equal (stamp, spare->stamp))
    {
      sandbox = g_steal_pointer (&spare->sandbox);
      sb_sandbox_set_handlers (sandbox, handlers, user_data);
      if (sb_sandbox_is_loaded (sandbox))
        sb_sandbox_set_frozen (sandbox, FALSE);
    }

  drop (spare);
  return sandbox;
}

void
sb_spares_clear (void)
{
  sb_clear_source (&settle_timer);
  while (spares.head != NULL)
    drop (spares.head->data);
}
