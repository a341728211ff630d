/* SPDX-License-Identifier: MIT */

/* As GStreamer's libav plugin loads, it makes a class for each of FFmpeg's encoders, with a
 * property for each option. That is half of its loading time, and only one encoder is ever used.
 * This module is loaded before it, and so takes the place of the function that lists them. */

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

/* How an AVCodec starts. */
typedef struct
{
  const char *name;
} Codec;

typedef const Codec *Iterate (void **position);
typedef int IsEncoder (const Codec *codec);

__attribute__ ((visibility ("default"))) Iterate av_codec_iterate;

/* A search from the plugin's handle finds FFmpeg's own functions. */
static void *
find (const char *name)
{
  void *plugin = dlopen (SB_GST_PLUGINS_DIR "/libgstlibav.so", RTLD_LAZY | RTLD_NOLOAD);
  void *function;

  if (plugin == NULL)
    return NULL;

  function = dlsym (plugin, name);
  dlclose (plugin);
  return function;
}

const Codec *
av_codec_iterate (void **position)
{
  Iterate *iterate = (Iterate *) find ("av_codec_iterate");
  IsEncoder *is_encoder = (IsEncoder *) find ("av_codec_is_encoder");
  const Codec *codec;

  if (iterate == NULL || is_encoder == NULL)
    return NULL;

  do
    codec = iterate (position);
  while (codec != NULL && is_encoder (codec) && strcmp (codec->name, "aac") != 0);
  return codec;
}
