/* SPDX-License-Identifier: MIT */

#include "daemon/run/flow.h"

SbFlow *
sb_flow_new (void)
{
  SbFlow *flow = g_rc_box_new0 (SbFlow);

  flow->origins = g_ptr_array_new_with_free_func (g_free);
  flow->outlets = g_ptr_array_new_with_free_func ((GDestroyNotify) sb_outlet_free);
  return flow;
}

SbFlow *
sb_flow_ref (SbFlow *flow)
{
  return g_rc_box_acquire (flow);
}

static void
flow_clear (gpointer data)
{
  SbFlow *flow = data;

  g_free (flow->file);
  g_ptr_array_unref (flow->origins);
  g_ptr_array_unref (flow->outlets);
}

void
sb_flow_unref (SbFlow *flow)
{
  g_rc_box_release_full (flow, flow_clear);
}

void
sb_flow_note_file (SbFlow *flow, const char *file)
{
  if (flow->file != NULL && *flow->file != '\0')
    return;

  g_free (flow->file);
  flow->file = g_strdup (file);
}

gboolean
sb_flow_has_origin (SbFlow *flow, const char *account)
{
  return g_ptr_array_find_with_equal_func (flow->origins, account, g_str_equal, NULL);
}

void
sb_flow_add_origin (SbFlow *flow, const char *account)
{
  if (!sb_flow_has_origin (flow, account))
    g_ptr_array_add (flow->origins, g_strdup (account));
}

SbOutlet *
sb_outlet_new (SbGrant *grant)
{
  SbOutlet outlet = { sb_grant_ref (grant),
                      g_ptr_array_new_with_free_func ((GDestroyNotify) sb_subject_unref) };

  return g_memdup2 (&outlet, sizeof outlet);
}

void
sb_outlet_free (SbOutlet *outlet)
{
  sb_grant_unref (outlet->grant);
  g_ptr_array_unref (outlet->chain);
  g_free (outlet);
}

static gboolean
are_equal (gconstpointer first, gconstpointer second)
{
  const SbOutlet *a = first;
  const SbOutlet *b = second;
  gboolean is_equal = a->chain->len == b->chain->len &&
                      g_strv_equal ((const char *const *) a->grant->domains,
                                    (const char *const *) b->grant->domains) &&
                      g_strcmp0 (a->grant->account_terms, b->grant->account_terms) == 0 &&
                      g_strcmp0 (a->grant->server_terms, b->grant->server_terms) == 0;

  for (guint i = 0; is_equal && i < a->chain->len; i++)
    {
      const SbSubject *one = a->chain->pdata[i];
      const SbSubject *other = b->chain->pdata[i];

      is_equal = g_str_equal (one->name, other->name) && g_str_equal (one->digest, other->digest);
    }

  return is_equal;
}

gboolean
sb_flow_has_outlet (SbFlow *flow, const SbOutlet *outlet)
{
  return g_ptr_array_find_with_equal_func (flow->outlets, outlet, are_equal, NULL);
}

void
sb_flow_add_outlet (SbFlow *flow, SbOutlet *outlet)
{
  g_ptr_array_add (flow->outlets, outlet);
}

void
sb_flow_close_outlets (SbFlow *flow)
{
  g_ptr_array_set_size (flow->outlets, 0);
}
