/* SPDX-License-Identifier: MIT */

#include "state/receipt.h"

#include "base/compare.h"
#include "base/json-writer.h"

#define MAX_LINES 10000
#define MAX_TALLIES 1000
#define MAX_MOVES (MAX_LINES / 2)

/* The last lines are for lists that are still short, so that reading many
 * files cannot keep a host out of the receipt. */
#define RESERVED_LINES 1000
#define SHORT_LIST_BYTES 8192

/* The lists whose entries have a name and two counts. */
enum
{
  ACCOUNTS,
  CALLS,
  N_TALLIES
};

static const struct
{
  const char *list;
  const char *counts[2];
} tallies[N_TALLIES] = {
  [ACCOUNTS] = { "accounts", { "reads", "writes" } },
  [CALLS] = { "calls", { "count", "failures" } },
};

typedef struct
{
  char *name;
  gint64 counts[2];
} Tally;

struct SbReceipt
{
  GTree *lists;               /* name → GString of the list's JSON items */
  GHashTable *seen;           /* of "list subject" */
  GArray *tallies[N_TALLIES]; /* of Tally */
  guint n_moves;
  gboolean truncated;
};

static void
tally_clear (gpointer tally)
{
  g_free (((Tally *) tally)->name);
}

static void
free_string (gpointer string)
{
  g_string_free (string, TRUE);
}

SbReceipt *
sb_receipt_new (void)
{
  SbReceipt *receipt = g_new0 (SbReceipt, 1);

  receipt->lists = g_tree_new_full (sb_compare_strings, NULL, g_free, free_string);
  receipt->seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (int kind = 0; kind < N_TALLIES; kind++)
    {
      receipt->tallies[kind] = g_array_new (FALSE, FALSE, sizeof (Tally));
      g_array_set_clear_func (receipt->tallies[kind], tally_clear);
    }

  return receipt;
}

void
sb_receipt_free (SbReceipt *receipt)
{
  g_tree_unref (receipt->lists);
  g_hash_table_unref (receipt->seen);
  for (int kind = 0; kind < N_TALLIES; kind++)
    g_array_unref (receipt->tallies[kind]);
  g_free (receipt);
}

static GString *
get_items (SbReceipt *receipt, const char *list)
{
  GString *items = g_tree_lookup (receipt->lists, list);

  if (items == NULL)
    g_tree_insert (receipt->lists, g_strdup (list), items = g_string_new (NULL));
  return items;
}

void
sb_receipt_record (SbReceipt *receipt, const char *list, const char *subject)
{
  g_autofree char *line = g_strconcat (list, " ", subject, NULL);
  GString *items = g_tree_lookup (receipt->lists, list);

  if (g_hash_table_contains (receipt->seen, line))
    return;

  if (g_hash_table_size (receipt->seen) >=
      MAX_LINES - (items != NULL && items->len > SHORT_LIST_BYTES ? RESERVED_LINES : 0))
    {
      receipt->truncated = TRUE;
      return;
    }

  sb_json_add_string (get_items (receipt, list), NULL, subject);
  g_hash_table_add (receipt->seen, g_steal_pointer (&line));
}

void
sb_receipt_note (SbReceipt *receipt, SbReason reason, const char *text)
{
  g_autofree char *list = g_strconcat (SB_NOTICES_FOR, reason.name, NULL);

  sb_receipt_record (receipt, "notices", text);
  sb_receipt_record (receipt, list, text);
}

void
sb_receipt_record_move (SbReceipt *receipt, const char *from, const char *to)
{
  g_autofree char *move = sb_json_object ("from", from, "to", to, NULL);

  if (receipt->n_moves++ < MAX_MOVES)
    sb_json_add (get_items (receipt, "filesMoved"), NULL, sb_json_of (move));
  else
    receipt->truncated = TRUE;
}

static Tally *
find_tally (GArray *list, const char *name)
{
  for (guint i = 0; i < list->len; i++)
    if (g_str_equal (g_array_index (list, Tally, i).name, name))
      return &g_array_index (list, Tally, i);

  return NULL;
}

static void
add_counts (SbReceipt *receipt, int kind, const char *name, gint64 first, gint64 second)
{
  GArray *list = receipt->tallies[kind];
  Tally *tally = find_tally (list, name);

  if (tally != NULL)
    {
      tally->counts[0] += first;
      tally->counts[1] += second;
    }
  else if (list->len < MAX_TALLIES)
    g_array_append_vals (list, &(Tally){ g_strdup (name), { first, second } }, 1);
  else
    receipt->truncated = TRUE;
}

void
sb_receipt_add_account (SbReceipt *receipt, const char *account)
{
  add_counts (receipt, ACCOUNTS, account, 0, 0);
}

void
sb_receipt_count_use (SbReceipt *receipt, const char *account, gboolean is_write)
{
  Tally *tally = find_tally (receipt->tallies[ACCOUNTS], account);

  if (tally != NULL)
    tally->counts[is_write ? 1 : 0]++;
}

void
sb_receipt_count_call (SbReceipt *receipt, const char *tool)
{
  add_counts (receipt, CALLS, tool, 1, 0);
}

void
sb_receipt_count_failure (SbReceipt *receipt, const char *tool)
{
  add_counts (receipt, CALLS, tool, 0, 1);
}

static void
absorb_tallies (SbReceipt *receipt, int kind, SbJson list)
{
  SbJson entry;

  for (SbJsonIter iter = sb_json_iter (list); sb_json_next (&iter, NULL, &entry);)
    {
      g_autofree char *name = sb_json_get_string (entry, "name");

      add_counts (receipt, kind, name,
                  sb_json_to_int (sb_json_get (entry, tallies[kind].counts[0]), 0),
                  sb_json_to_int (sb_json_get (entry, tallies[kind].counts[1]), 0));
    }
}

static void
absorb_list (SbReceipt *receipt, SbJson key, SbJson list)
{
  g_autofree char *name = sb_json_to_string (key);
  g_auto (GStrv) subjects = sb_json_to_strv (list);

  for (char **subject = subjects; *subject != NULL; subject++)
    sb_receipt_record (receipt, name, *subject);
}

/* The packages are those of one source. The files that were written come by files/access.h, which
 * knows whether they are still there at the end. */
void
sb_receipt_absorb (SbReceipt *receipt, SbJson other)
{
  SbJson key, value;

  for (SbJsonIter iter = sb_json_iter (other); sb_json_next (&iter, &key, &value);)
    if (sb_json_equals (key, tallies[ACCOUNTS].list))
      absorb_tallies (receipt, ACCOUNTS, value);
    else if (sb_json_equals (key, tallies[CALLS].list))
      absorb_tallies (receipt, CALLS, value);
    else if (sb_json_equals (key, "truncated"))
      receipt->truncated = TRUE;
    else if (sb_json_type (value) == SB_JSON_ARRAY && !sb_json_equals (key, "packages") &&
             !sb_json_equals (key, "filesWritten") && !sb_json_equals (key, "filesMoved"))
      absorb_list (receipt, key, value);
}

static void
write_tallies (const GArray *list, int kind, GString *out)
{
  sb_json_open (out, tallies[kind].list, '[');
  for (guint i = 0; i < list->len; i++)
    {
      const Tally *tally = &g_array_index (list, Tally, i);

      sb_json_open (out, NULL, '{');
      sb_json_add_string (out, "name", tally->name);
      sb_json_add_int (out, tallies[kind].counts[0], tally->counts[0]);
      sb_json_add_int (out, tallies[kind].counts[1], tally->counts[1]);
      sb_json_close (out, '}');
    }
  sb_json_close (out, ']');
}

void
sb_receipt_write (const SbReceipt *receipt, GString *out)
{
  for (GTreeNode *node = g_tree_node_first (receipt->lists); node != NULL;
       node = g_tree_node_next (node))
    {
      const GString *items = g_tree_node_value (node);

      sb_json_open (out, g_tree_node_key (node), '[');
      g_string_append (out, items->str);
      sb_json_close (out, ']');
    }

  for (int kind = 0; kind < N_TALLIES; kind++)
    if (receipt->tallies[kind]->len > 0)
      write_tallies (receipt->tallies[kind], kind, out);
  if (receipt->truncated)
    sb_json_add_boolean (out, "truncated", TRUE);
}
