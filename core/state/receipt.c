/* SPDX-License-Identifier: MIT */

#include "state/receipt.h"

#include "base/compare.h"
#include "base/json-writer.h"

#define MAX_LINES 10000

/* The last lines are for lists that are still short, so that reading many
 * files cannot keep a host out of the receipt. */
#define RESERVED_LINES 1000
#define SHORT_LIST_BYTES 8192

struct SbReceipt
{
  GTree *lists;     /* name → GString of the list's JSON items */
  GHashTable *seen; /* of "list subject" */
  GArray *uses;     /* of Use */
  gboolean truncated;
};

typedef struct
{
  char *account;
  gint64 n_reads;
  gint64 n_writes;
} Use;

static void
use_clear (gpointer use)
{
  g_free (((Use *) use)->account);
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
  receipt->uses = g_array_new (FALSE, FALSE, sizeof (Use));
  g_array_set_clear_func (receipt->uses, use_clear);
  return receipt;
}

void
sb_receipt_free (SbReceipt *receipt)
{
  g_tree_unref (receipt->lists);
  g_hash_table_unref (receipt->seen);
  g_array_unref (receipt->uses);
  g_free (receipt);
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

  if (items == NULL)
    {
      items = g_string_new (NULL);
      g_tree_insert (receipt->lists, g_strdup (list), items);
    }

  sb_json_add_string (items, NULL, subject);
  g_hash_table_add (receipt->seen, g_steal_pointer (&line));
}

void
sb_receipt_add_account (SbReceipt *receipt, const char *account)
{
  Use use = { g_strdup (account) };

  g_array_append_val (receipt->uses, use);
}

void
sb_receipt_count_use (SbReceipt *receipt, const char *account, gboolean is_write)
{
  for (guint i = 0; i < receipt->uses->len; i++)
    {
      Use *use = &g_array_index (receipt->uses, Use, i);

      if (g_str_equal (use->account, account))
        ++*(is_write ? &use->n_writes : &use->n_reads);
    }
}

static void
write_uses (const GArray *uses, GString *out)
{
  sb_json_open (out, "accounts", '[');
  for (guint i = 0; i < uses->len; i++)
    {
      const Use *use = &g_array_index (uses, Use, i);

      sb_json_open (out, NULL, '{');
      sb_json_add_string (out, "name", use->account);
      sb_json_add_int (out, "reads", use->n_reads);
      sb_json_add_int (out, "writes", use->n_writes);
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

  if (receipt->uses->len > 0)
    write_uses (receipt->uses, out);
  if (receipt->truncated)
    sb_json_add_boolean (out, "truncated", TRUE);
}
