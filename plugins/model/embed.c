/* SPDX-License-Identifier: MIT */

#include "base/bounds.h"
#include "model/failure.h"
#include "model/methods.h"

/* The most that every provider takes in one request. OpenAI's limit is 300,000 tokens, and a
 * token is at least a byte. */
#define MAX_BATCH_TEXTS 100
#define MAX_BATCH_BYTES 300000

/* Takes at least one text, if any is left. */
static void
fill_batch (GArray *batch, SbJsonIter *texts)
{
  gsize bytes = 0;
  SbJson text;

  g_array_set_size (batch, 0);
  for (SbJsonIter ahead = *texts;
       batch->len < MAX_BATCH_TEXTS && sb_json_next (&ahead, NULL, &text); *texts = ahead)
    {
      if ((bytes += text.length) > MAX_BATCH_BYTES && batch->len > 0)
        return;
      g_array_append_val (batch, text);
    }
}

static gboolean
is_vector (SbJson vector)
{
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (vector); sb_json_next (&iter, NULL, &item);)
    if (sb_json_type (item) != SB_JSON_NUMBER)
      return FALSE;
  return sb_json_type (vector) == SB_JSON_ARRAY && sb_json_first (vector).text != NULL;
}

/* Adds all of the vectors or none: with one missing, the others may not be in their places. */
static gboolean
embed_batch (SbClient *client, GArray *texts, GError **error)
{
  SbJson vectors[MAX_BATCH_TEXTS] = { { NULL } };
  g_autofree char *reply = client->provider->embed (client, texts, vectors, error);

  if (reply == NULL)
    return FALSE;

  for (guint i = 0; i < texts->len; i++)
    if (!is_vector (vectors[i]))
      return sb_fail_lacking (client, "a vector for each text", error);
  for (guint i = 0; i < texts->len; i++)
    sb_json_add (client->job->data, NULL, vectors[i]);
  return TRUE;
}

/* Counts in @done the texts whose vectors have been added. */
static gboolean
embed_all (SbClient *client, gsize *done, GError **error)
{
  g_autoptr (GArray) batch = g_array_new (FALSE, FALSE, sizeof (SbJson));
  SbJob *job = client->job;
  SbJson texts = sb_json_get (job->options, "texts");
  SbJsonIter iter = sb_json_iter (texts);
  gsize total = sb_json_count (texts);

  while (*done < total)
    {
      fill_batch (batch, &iter);
      if (!embed_batch (client, batch, error))
        {
          if (batch->len < total)
            g_prefix_error (error, "For texts[%zu] to texts[%zu]: ", *done, *done + batch->len - 1);
          return FALSE;
        }

      /* Known after the first batch, before the rest is paid for. */
      *done += batch->len;
      if (job->data->len / *done * total > SB_MAX_PAYLOAD_BYTES - SB_MIB)
        return sb_fail (error, SB_ERROR_TOO_LARGE,
                        "The vectors would be over 64 MB. Embed at most %zu texts in one call.",
                        (gsize) (SB_MAX_PAYLOAD_BYTES * 0.9) / (job->data->len / *done));
      sb_host->progress (job->call, (double) *done, (double) total);
    }

  return TRUE;
}

/* What has been paid for is kept in any case. */
gboolean
sb_model_embed (SbClient *client, GError **error)
{
  g_autoptr (GError) problem = NULL;
  gsize done = 0;

  sb_prefer_own_api (client);
  sb_json_open (client->job->data, "vectors", '[');
  embed_all (client, &done, &problem);
  sb_json_close (client->job->data, ']');

  if (done > 0)
    g_prefix_error (&problem, "Got only the first %zu vectors, which data.vectors holds. ", done);
  if (problem != NULL)
    sb_job_fail_partly (client->job, problem);
  return TRUE;
}
