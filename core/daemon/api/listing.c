/* SPDX-License-Identifier: MIT */

/* The methods that list, search and show tools: the installed ones, and those that are offered. */

#include <string.h>

#include "base/account-name.h"
#include "base/bounds.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/api/api.h"
#include "daemon/policy/search.h"
#include "daemon/store/accounts.h"
#include "daemon/store/offered.h"

#define PAGE_TOOLS 50
#define PAGE_BYTES (30 * SB_KIB)
#define PAGE_MATCHES 20

/* Of an offered tool's description in a listing. get_tool has all of it. */
#define DESCRIPTION_CHARS 200

typedef struct
{
  char *name;
  char *description; /* NULL for an installed tool */
  SbMatch match;
} Found;

typedef struct
{
  SbStore *store;
  GStrv words;
  GString *out;
  guint n_tools;
  char *next;    /* the cursor */
  GArray *found; /* for a search */
} Listing;

static void
write_identity (SbStore *store, const SbTool *tool, GString *out)
{
  g_autoptr (SbGrant) grant = sb_accounts_read_grant (store, tool->metadata, NULL);

  sb_json_add_string (out, "name", tool->name);
  sb_json_add_int (out, "version", tool->version);
  if (grant != NULL)
    sb_grant_write (grant, out, "permissions");
}

static void
write_installed (SbStore *store, const SbTool *tool, GString *out)
{
  SbJson description, schema;

  sb_json_unpack (tool->metadata, "description", &description, "inputSchema", &schema, NULL);
  sb_json_open (out, NULL, '{');
  write_identity (store, tool, out);
  sb_json_add (out, "description", description);
  sb_json_open (out, "inputSchema", '{');
  if (sb_json_get (schema, "type").text == NULL)
    sb_json_add_string (out, "type", "object");
  sb_json_add_members (out, schema);
  sb_json_close (out, '}');
  sb_json_close (out, '}');
}

static void
write_offered (const char *name, const char *description, GString *out)
{
  g_autofree char *start =
      g_utf8_substring (description, 0, MIN (g_utf8_strlen (description, -1), DESCRIPTION_CHARS));
  g_autofree char *shown =
      g_strconcat (start, description[strlen (start)] != '\0' ? "…" : "", NULL);

  sb_json_open (out, NULL, '{');
  sb_json_add_string (out, "name", name);
  sb_json_add_string (out, "description", shown);
  sb_json_close (out, '}');
}

/* If the page is full, @name starts the next. */
static gboolean
make_room (Listing *listing, const char *name)
{
  if (listing->n_tools++ == PAGE_TOOLS || listing->out->len > PAGE_BYTES)
    listing->next = g_strdup (name);
  return listing->next == NULL;
}

static SbMatch
match_installed (const Listing *listing, const SbTool *tool)
{
  g_autofree char *description = sb_json_get_string (tool->metadata, "description");

  return sb_search_match (listing->words, tool->name, description);
}

static gboolean
list_installed (const SbTool *tool, gpointer user_data)
{
  Listing *listing = user_data;

  if (match_installed (listing, tool).n_missed == 0 && make_room (listing, tool->name))
    write_installed (listing->store, tool, listing->out);
  return listing->next == NULL;
}

static gboolean
list_offered (const char *name, const char *description, gpointer user_data)
{
  Listing *listing = user_data;

  if (make_room (listing, name))
    write_offered (name, description, listing->out);
  return listing->next == NULL;
}

/* The offered tools follow the installed ones, and only their names have a slash. */
static gboolean
list_by_name (Listing *listing, const char *first, gboolean with_offered, GError **error)
{
  gboolean is_past_installed = strchr (first, '/') != NULL;

  return (is_past_installed ||
          sb_tools_list (listing->store, first, list_installed, listing, error)) &&
         (!with_offered || listing->next != NULL ||
          sb_offered_list (listing->store, is_past_installed ? first : "", list_offered, listing,
                           error));
}

static void
found_clear (gpointer data)
{
  Found *found = data;

  g_free (found->name);
  g_free (found->description);
}

static gboolean
find_installed (const SbTool *tool, gpointer user_data)
{
  Listing *listing = user_data;
  SbMatch match = match_installed (listing, tool);

  if (match.n_missed == 0)
    g_array_append_vals (listing->found, &(Found){ g_strdup (tool->name), NULL, match }, 1);
  return TRUE;
}

/* Whoever searches cannot know a server's wording, so some of the words will do. */
static gboolean
find_offered (const char *name, const char *description, gpointer user_data)
{
  Listing *listing = user_data;
  SbMatch match = sb_search_match (listing->words, name, description);

  if (match.score > 0)
    g_array_append_vals (listing->found, &(Found){ g_strdup (name), g_strdup (description), match },
                         1);
  return TRUE;
}

/* Of two names with the same words, the shorter has less besides. */
static int
compare_found (gconstpointer first, gconstpointer second)
{
  const Found *a = first;
  const Found *b = second;

  if ((a->match.n_missed == 0) != (b->match.n_missed == 0))
    return a->match.n_missed == 0 ? -1 : 1;
  if (a->match.score != b->match.score)
    return a->match.score > b->match.score ? -1 : 1;

  return (int) strlen (a->name) - (int) strlen (b->name);
}

static gboolean
write_found (Listing *listing, const Found *found, GError **error)
{
  g_autoptr (SbQuery) query = NULL;
  SbTool tool;

  if (found->description != NULL)
    {
      write_offered (found->name, found->description, listing->out);
      return TRUE;
    }

  query = sb_tools_find (listing->store, found->name, &tool, error);
  if (query != NULL)
    write_installed (listing->store, &tool, listing->out);
  return query != NULL;
}

/* Those that lack a word are given only if no tool has them all. */
static gboolean
list_by_match (Listing *listing, guint64 first, GError **error)
{
  g_autoptr (GArray) all = listing->found = g_array_new (FALSE, FALSE, sizeof (Found));
  const Found *found;

  g_array_set_clear_func (all, found_clear);
  if (!sb_tools_list (listing->store, "", find_installed, listing, error) ||
      !sb_offered_list (listing->store, "", find_offered, listing, error))
    return FALSE;

  g_array_sort (all, compare_found);
  found = (const Found *) (gpointer) all->data;
  for (guint64 i = first; i < all->len && listing->next == NULL; i++)
    if (found[i].match.n_missed > 0 && found[0].match.n_missed == 0)
      break;
    else if (i - first == PAGE_MATCHES || listing->out->len > PAGE_BYTES)
      listing->next = g_strdup_printf ("%" G_GUINT64_FORMAT, i);
    else if (!write_found (listing, &found[i], error))
      return FALSE;

  return TRUE;
}

static gboolean
write_page (SbStore *store, SbJson params, gboolean with_offered, GString *out, GError **error)
{
  g_autofree char *query = sb_json_get_string (params, "query");
  g_autofree char *cursor = sb_json_get_string (params, "cursor");
  g_auto (GStrv) words = sb_search_split (query);
  const char *first = cursor != NULL ? cursor : "";
  Listing listing = { store, words, out };
  gboolean ok;

  sb_json_open (out, "tools", '[');
  ok = with_offered && words[0] != NULL
           ? list_by_match (&listing, g_ascii_strtoull (first, NULL, 10), error)
           : list_by_name (&listing, first, with_offered, error);
  sb_json_close (out, ']');
  sb_json_add_string (out, "nextCursor", listing.next);
  g_free (listing.next);
  return ok;
}

static gboolean
tools_list (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  return write_page (runner->store, params, FALSE, out, error);
}

/* A call that is answered once the plugin has listed what it offers. */
typedef struct
{
  SbStore *store;
  SbCall *call;
  gboolean (*write) (SbStore *store, SbJson params, GString *out, GError **error);
} Request;

static void
on_listed (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  g_autofree Request *request = user_data;
  g_autoptr (GString) out = sb_json_new ('{');
  g_autoptr (GError) error = NULL;
  SbJson problems = sb_json_get (sb_message_json (result), "problems");

  if (failure != NULL)
    error = sb_error_from_failure (failure);
  else
    request->write (request->store, sb_call_get_params (request->call), out, &error);

  if (sb_json_count (problems) > 0)
    sb_json_add (out, "unavailableServers", problems);
  sb_call_answer (request->call, sb_json_finish (out), error);
}

/* Without a @server, the plugin lists those that it never has. */
static void
answer (Request request, gboolean needs_list, const char *server)
{
  static const sunaba_listener listener = { .done = on_listed };
  SbBus *bus = sb_call_get_bus (request.call);
  g_autofree char *params = sb_json_object ("server", server, NULL);

  if (needs_list && sb_bus_has_role (bus, "list-offered"))
    sb_bus_call_role (bus, "list-offered", sb_json_of (params), &listener,
                      g_memdup2 (&request, sizeof request));
  else
    on_listed (NULL, NULL, g_memdup2 (&request, sizeof request));
}

static gboolean
write_search (SbStore *store, SbJson params, GString *out, GError **error)
{
  return write_page (store, params, TRUE, out, error);
}

static gboolean
tools_search (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  gboolean has_unlisted;

  if (!sb_offered_has_unlisted (runner->store, &has_unlisted, error))
    return FALSE;

  answer ((Request){ runner->store, call, write_search }, has_unlisted, NULL);
  return TRUE;
}

static gboolean
show_installed (SbStore *store, SbJson params, GString *out, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  SbTool tool;
  g_autoptr (SbQuery) query = sb_tools_find (store, name, &tool, error);

  if (query == NULL)
    return FALSE;

  write_identity (store, &tool, out);
  sb_json_open (out, "versions", '[');
  if (!sb_tools_write_versions (store, name, out, error))
    return FALSE;
  sb_json_close (out, ']');
  sb_lock_write (tool.lock, out);
  sb_json_add (out, "metadata", tool.metadata);
  sb_json_add (out, "content", tool.source);
  return TRUE;
}

static gboolean
show_offered (SbStore *store, SbJson params, GString *out, GError **error)
{
  static const char *const shown[] = { "title",        "description", "inputSchema",
                                       "outputSchema", "annotations", NULL };
  g_autofree char *name = sb_json_get_string (params, "name");
  SbOffered offered;
  g_autoptr (SbQuery) query = sb_offered_find (store, name, &offered, error);

  if (query == NULL)
    return FALSE;
  if (offered.definition.text == NULL)
    return sb_offered_refuse_unknown (name, error);

  sb_json_add_string (out, "name", name);
  sb_json_add_boolean (out, "needsApproval", offered.guards_writes && !offered.is_read_only);
  for (const char *const *key = shown; *key != NULL; key++)
    sb_json_add (out, *key, sb_json_get (offered.definition, *key));
  return TRUE;
}

static gboolean
tools_get (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  g_autofree char *account = sb_account_of_tool (name);
  SbOffered offered;
  SbQuery *query;

  if (account == NULL)
    {
      answer ((Request){ runner->store, call, show_installed }, FALSE, NULL);
      return TRUE;
    }

  if ((query = sb_offered_find (runner->store, name, &offered, error)) == NULL)
    return FALSE;

  sb_query_reset (query);
  answer ((Request){ runner->store, call, show_offered }, offered.definition.length == 0,
          sb_account_get_plain_name (account));
  return TRUE;
}

const SbMethod sb_api_listing[] = {
  { "tools.list", SB_QUICK, G_CALLBACK (tools_list) },
  { "tools.search", SB_SLOW, G_CALLBACK (tools_search) },
  { "tools.get", SB_SLOW, G_CALLBACK (tools_get) },
  { NULL },
};
