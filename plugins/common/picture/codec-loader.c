/* SPDX-License-Identifier: MIT */

#include <dlfcn.h>

#include "base/error.h"
#include "common/capability.h"
#include "common/picture/codec.h"

static GMutex lock;

static const SbCodec *
load (GError **error)
{
  g_autofree char *path = sb_name_own_file ("codec.so");
  const SbCodec *codec = NULL;
  void *module;

  if ((module = dlopen (path, RTLD_LAZY)) == NULL || (codec = dlsym (module, "sb_codec")) == NULL)
    sb_fail (error, SB_ERROR_INTERNAL, "Cannot load the plugin's part for pictures: %s",
             dlerror ());

  return codec != NULL && codec->start (error) ? codec : NULL;
}

const SbCodec *
sb_codec_get (GError **error)
{
  static const SbCodec *loaded;
  const SbCodec *codec;

  g_mutex_lock (&lock);
  codec = loaded = loaded != NULL ? loaded : load (error);
  g_mutex_unlock (&lock);
  return codec;
}
