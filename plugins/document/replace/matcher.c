/* SPDX-License-Identifier: MIT */

/* Aho and Corasick's automaton, of the words spelt backwards. Run from a text's end, it gives the
 * longest word that starts at each place, so that no byte is read twice. */

#include "document/replace/matcher.h"

typedef struct State State;

struct State
{
  State *parent;
  guint8 byte; /* that leads here from the parent */
  guint depth;
  gpointer word;
  State *fallback; /* the longest ending of this state's bytes that is a state too */
  State *shorter;  /* the same, among those that are words */
};

struct SbMatcher
{
  State root;
  State *first[256]; /* the root's children, where most of a text is spent */
  GHashTable *states;
  gboolean is_linked;
};

static guint
hash_state (gconstpointer data)
{
  const State *state = data;

  return g_direct_hash (state->parent) * 31 + state->byte;
}

static gboolean
is_same_state (gconstpointer a, gconstpointer b)
{
  const State *one = a, *other = b;

  return one->parent == other->parent && one->byte == other->byte;
}

SbMatcher *
sb_matcher_new (void)
{
  SbMatcher *matcher = g_new0 (SbMatcher, 1);

  matcher->states = g_hash_table_new_full (hash_state, is_same_state, g_free, NULL);
  return matcher;
}

void
sb_matcher_free (SbMatcher *matcher)
{
  g_hash_table_unref (matcher->states);
  g_free (matcher);
}

static State *
find_child (const SbMatcher *matcher, State *parent, guint8 byte)
{
  return parent == &matcher->root ? matcher->first[byte]
                                  : g_hash_table_lookup (matcher->states, &(State){ parent, byte });
}

void
sb_matcher_add (SbMatcher *matcher, const char *text, gpointer word)
{
  State *state = &matcher->root;

  for (gsize i = strlen (text); i-- > 0;)
    {
      State *child = find_child (matcher, state, text[i]);

      if (child == NULL)
        {
          child = g_memdup2 (&(State){ state, text[i], state->depth + 1 }, sizeof (State));
          g_hash_table_add (matcher->states, child);
        }
      if (child->depth == 1)
        matcher->first[child->byte] = child;
      state = child;
    }
  state->word = word;
}

static State *
step (SbMatcher *matcher, State *state, guint8 byte)
{
  for (; state != NULL; state = state->fallback)
    {
      State *child = find_child (matcher, state, byte);

      if (child != NULL)
        return child;
    }
  return &matcher->root;
}

static int
compare_depths (gconstpointer a, gconstpointer b)
{
  return (int) ((const State *) a)->depth - (int) ((const State *) b)->depth;
}

static void
link_states (SbMatcher *matcher)
{
  g_autoptr (GList) states = g_list_sort (g_hash_table_get_keys (matcher->states), compare_depths);

  for (GList *link = states; link != NULL; link = link->next)
    {
      State *state = link->data;

      state->fallback = step (matcher, state->parent->fallback, state->byte);
      state->shorter = state->fallback->word != NULL ? state->fallback : state->fallback->shorter;
    }
  matcher->is_linked = TRUE;
}

/* Takes the matches that start at each place, last first. */
static GArray *
drop_overlaps (const GArray *all)
{
  GArray *matches = g_array_new (FALSE, FALSE, sizeof (SbMatch));
  gsize end = 0;

  for (guint i = all->len; i-- > 0;)
    if (g_array_index (all, SbMatch, i).start >= end)
      {
        g_array_append_val (matches, g_array_index (all, SbMatch, i));
        end = g_array_index (all, SbMatch, i).end;
      }
  return matches;
}

GArray *
sb_matcher_find (SbMatcher *matcher, const char *text, SbWordFilter *accept,
                 gconstpointer user_data)
{
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (SbMatch));
  State *state = &matcher->root;

  if (!matcher->is_linked)
    link_states (matcher);

  for (gsize i = strlen (text); i-- > 0;)
    {
      const State *found = state = step (matcher, state, text[i]);

      while (found != NULL &&
             (found->word == NULL || (accept != NULL && !accept (found->word, user_data))))
        found = found->shorter;
      if (found != NULL)
        g_array_append_vals (all, &(SbMatch){ i, i + found->depth, found->word }, 1);
    }
  return drop_overlaps (all);
}
