pocketsphinx = dependency('pocketsphinx', include_type: 'system')

shared_module(
  id,
  'edit.c',
  'info.c',
  'job.c',
  'normalize.c',
  'plugin.c',
  'speech.c',
  'split.c',
  'transcript.c',
  'waveform.c',
  name_prefix: '',
  c_args: '-DSB_SPEECH_MODELS="@0@"'.format(pocketsphinx.get_variable('modeldir')),
  dependencies: [colors, dependency('libebur128'), media, pocketsphinx],
  install: true,
  install_dir: plugin_dir,
)

shared_module('libav-gate', name_prefix: '', dependencies: libav_gate, install: true, install_dir: plugin_dir)

fs.copyfile('guide.md', install: true, install_dir: plugin_dir)
fs.copyfile('manifest.json', install: true, install_dir: plugin_dir)
