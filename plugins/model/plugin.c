/* SPDX-License-Identifier: MIT */

#include "model/methods.h"

static const struct
{
  const char *name;
  SbModelMethod *run;
  glong needs; /* the member of SbProvider */
} methods[] = {
  { "generateText", sb_model_generate_text, G_STRUCT_OFFSET (SbProvider, write_question) },
  { "generateImage", sb_model_generate_image, G_STRUCT_OFFSET (SbProvider, generate_images) },
  { "generateVideo", sb_model_generate_video, G_STRUCT_OFFSET (SbProvider, start_video) },
  { "transcribe", sb_model_transcribe, G_STRUCT_OFFSET (SbProvider, transcribe) },
  { "embed", sb_model_embed, G_STRUCT_OFFSET (SbProvider, embed) },
};

static gboolean
run (SbJob *job, GError **error)
{
  g_auto (SbClient) client = { NULL };
  const SbProvider *provider;
  gsize i = 0;

  while (!g_str_equal (methods[i].name, job->method))
    i++;
  return (provider = sb_provider_find (job, methods[i].needs, error)) != NULL &&
         sb_client_init (&client, job, provider, error) && methods[i].run (&client, error);
}

static const SbMethod any_method[] = { { NULL, run } };

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *params)
{
  sb_capability_invoke (any_method, call, method, params);
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .minor = 1,
  .init = sb_plugin_init,
  .invoke = invoke,
};
