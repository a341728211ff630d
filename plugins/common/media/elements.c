/* SPDX-License-Identifier: MIT */

#include "common/media/elements.h"

#include <dlfcn.h>
#include <string.h>

#include "common/capability.h"

#define CORE "libgstreamer1.0-0"
#define BASE "gstreamer1.0-plugins-base"
#define GOOD "gstreamer1.0-plugins-good"
#define BAD "gstreamer1.0-plugins-bad"
#define UGLY "gstreamer1.0-plugins-ugly"
#define LIBAV "gstreamer1.0-libav"

static const struct
{
  const char *name;
  const char *package;
  const char *elements; /* a pattern */
} plugins[] = {
  { "adpcmdec", BAD, "adpcmdec" },
  { "aiff", BAD, "aiffparse" },
  { "alaw", GOOD, "alawdec" },
  { "aom", BAD, "av1dec" },
  { "app", BASE, "appsink" },
  { "asf", UGLY, "asfdemux" },
  { "audioconvert", BASE, "audioconvert" },
  { "audiofx", GOOD, "scaletempo" },
  { "audioparsers", GOOD, "(aac|ac3|amr|dca|flac|mpegaudio)parse" },
  { "audioresample", BASE, "audioresample" },
  { "auparse", GOOD, "auparse" },
  { "avi", GOOD, "avidemux" },
  { "codectimestamper", BAD, "h26[45]timestamper" },
  { "coreelements", CORE, "capsfilter|fakesink|queue" },
  { "dvdlpcmdec", UGLY, "dvdlpcmdec" },
  { "flac", GOOD, "flac(dec|enc)" },
  { "flv", GOOD, "flvdemux" },
  { "id3tag", BAD, "id3mux" },
  { "isomp4", GOOD, "qtdemux|qtmux|mp4mux" },
  { "jpeg", GOOD, "jpegdec" },
  { "lame", GOOD, "lamemp3enc" },
  { "libav", LIBAV, "avdec_.*|avenc_aac" },
  { "matroska", GOOD, "matroskademux|matroskamux|webmmux" },
  { "mpegpsdemux", BAD, "mpegpsdemux" },
  { "mpegtsdemux", BAD, "tsdemux" },
  { "mpg123", GOOD, "mpg123audiodec" },
  { "mulaw", GOOD, "mulawdec" },
  { "ogg", BASE, "oggdemux|oggmux" },
  { "opus", BASE, "opus(dec|enc)" },
  { "speex", GOOD, "speexdec" },
  { "theora", BASE, "theoradec" },
  { "typefindfunctions", BASE, "typefindfunctions" },
  { "videofilter", GOOD, "videoflip" },
  { "videoparsersbad", BAD, "(av1|h264|h265|mpeg4video|mpegvideo)parse" },
  { "vorbis", BASE, "vorbis(dec|enc)" },
  { "vpx", GOOD, "vp9enc" },
  { "wavenc", GOOD, "wavenc" },
  { "wavparse", GOOD, "wavparse" },
  { "x264", UGLY, "x264enc" },
  { "xingmux", GOOD, "xingmux" },
};

static gsize
find_plugin (const char *element)
{
  for (gsize i = 0;; i++)
    {
      g_autofree char *pattern = NULL;

      g_assert (i < G_N_ELEMENTS (plugins));
      pattern = g_strdup_printf ("^(%s)$", plugins[i].elements);
      if (g_regex_match_simple (pattern, element, 0, 0))
        return i;
    }
}

static gboolean
fail_for_missing (const char *element, GError **error)
{
  return sb_fail (
      error, SB_ERROR_NOT_FOUND,
      "This needs GStreamer's %s, which is not installed. On Debian: sudo apt install %s", element,
      plugins[find_plugin (element)].package);
}

/* It only saves time, so a failure is no error. */
static void
load_libav_gate (void)
{
  g_autofree char *path = sb_name_own_file ("libav-gate.so");

  dlopen (path, RTLD_LAZY | RTLD_GLOBAL);
}

static gboolean
load_plugin_of (const char *element)
{
  const char *name = plugins[find_plugin (element)].name;
  g_autofree char *path = g_strdup_printf (SB_GST_PLUGINS_DIR "/libgst%s.so", name);
  g_autoptr (GstPlugin) plugin = NULL;

  if (g_str_equal (name, "libav"))
    load_libav_gate ();
  plugin = gst_plugin_load_file (path, NULL);
  return plugin != NULL;
}

gboolean
sb_elements_init (GError **error)
{
  g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE);
  return gst_init_check (NULL, NULL, error) &&
         (load_plugin_of ("typefindfunctions") || fail_for_missing ("typefindfunctions", error));
}

void
sb_chain_append (SbChain *chain, GstElement *element)
{
  gst_bin_add (GST_BIN (chain->bin), element);
  if (chain->error == NULL && chain->last != NULL &&
      !gst_element_link_pads_full (chain->last, "src", element, "sink", GST_PAD_LINK_CHECK_NOTHING))
    sb_fail (&chain->error, SB_ERROR_INTERNAL, "Cannot link %s.", GST_OBJECT_NAME (element));

  chain->last = element;
  if (chain->first == NULL)
    chain->first = element;
}

void
sb_chain_add (SbChain *chain, const char *name, ...)
{
  GstElement *element;
  va_list args;

  if (chain->error != NULL)
    return;
  if ((element = gst_element_factory_make (name, NULL)) == NULL && load_plugin_of (name))
    element = gst_element_factory_make (name, NULL);
  if (element == NULL)
    {
      fail_for_missing (name, &chain->error);
      return;
    }

  va_start (args, name);
  for (const char *property; (property = va_arg (args, const char *)) != NULL;)
    gst_util_set_object_arg (G_OBJECT (element), property, va_arg (args, const char *));
  va_end (args);
  sb_chain_append (chain, element);
}

void
sb_chain_add_caps (SbChain *chain, GstCaps *caps)
{
  sb_chain_add (chain, "capsfilter", NULL);
  if (chain->error == NULL)
    g_object_set (chain->last, "caps", caps, NULL);
  gst_caps_unref (caps);
}

void
sb_chain_set_int (SbChain *chain, const char *property, int value)
{
  g_autofree char *digits = g_strdup_printf ("%d", value);

  if (chain->error == NULL)
    gst_util_set_object_arg (G_OBJECT (chain->last), property, digits);
}

void
sb_chain_add_probe (SbChain *chain, GstPadProbeType type, GstPadProbeCallback func,
                    gpointer user_data)
{
  g_autoptr (GstPad) pad = NULL;

  if (chain->error != NULL)
    return;

  pad = gst_element_get_static_pad (chain->last, "src");
  gst_pad_add_probe (pad, type, func, user_data, NULL);
}

gboolean
sb_chain_finish (SbChain *chain, GError **error)
{
  if (chain->error == NULL)
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&chain->error));
  return FALSE;
}

void
sb_pipeline_free (SbPipeline *pipeline)
{
  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_object_unref (pipeline);
}

char *
sb_pipeline_wait (SbPipeline *pipeline, GstMessageType types, GstClockTime timeout)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GstMessage) message =
      gst_bus_timed_pop_filtered (bus, timeout, types | GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;
  gsize length;

  if (message == NULL || GST_MESSAGE_TYPE (message) != GST_MESSAGE_ERROR)
    return NULL;

  gst_message_parse_error (message, &error, NULL);
  length = strlen (error->message);
  return g_strndup (error->message, length - g_str_has_suffix (error->message, "."));
}
