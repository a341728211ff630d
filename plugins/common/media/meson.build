gstreamer = dependency('gstreamer-1.0', version: '>= 1.22', include_type: 'system')
media_dependencies = [capability, gstreamer, libm]
foreach part : ['app', 'audio', 'base', 'pbutils', 'tag', 'video']
  media_dependencies += dependency('gstreamer-@0@-1.0'.format(part), include_type: 'system')
endforeach

gstreamer_folder = '-DSB_GST_PLUGINS_DIR="@0@"'.format(gstreamer.get_variable('pluginsdir'))

# For the libav-gate.so that elements.c looks for beside a plugin's own module.
libav_gate = declare_dependency(sources: files('libav-gate.c'), compile_args: gstreamer_folder)

media = declare_dependency(
  dependencies: media_dependencies,
  link_with: static_library(
    'media',
    'amend.c',
    'boxes.c',
    'codecs.c',
    'container.c',
    'discover.c',
    'elements.c',
    'feed.c',
    'file-source.c',
    'media.c',
    'output-sink.c',
    'reader.c',
    'repair.c',
    'shortcut.c',
    'sound-encoder.c',
    'sound-level.c',
    'sound-tempo.c',
    'sound-track.c',
    'sound.c',
    'writer.c',
    c_args: ['-includebytewise.h', gstreamer_folder],
    dependencies: media_dependencies,
    pic: true,
  ),
)
