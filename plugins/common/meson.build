common_includes = include_directories('..')

plugin = declare_dependency(sources: files('host.c'), include_directories: common_includes, dependencies: base)

capability = declare_dependency(
  include_directories: common_includes,
  dependencies: wire,
  link_with: static_library(
    'capability',
    'capability.c',
    'encoding.c',
    'host.c',
    include_directories: common_includes,
    dependencies: wire,
    pic: true,
  ),
)

browser_session = files('browser-session.c')
http_listener = files('http-listener.c')
http_request = files('http-request.c', 'reader.c', 'url.c')
mcp_protocol = files('lines.c', 'mcp.c', 'recover-id.c')
server_events = files('events.c')
codec_loader = files('picture/codec-loader.c')

wants_pictures = get_option('document').allowed() or get_option('image').allowed() or get_option('video').allowed()
wants_media = get_option('audio').allowed() or get_option('video').allowed()

if wants_pictures or wants_media
  pangocairo = dependency('pangocairo', include_type: 'system')
  colors = declare_dependency(sources: files('color.c'), dependencies: [libm, pangocairo])
endif
if wants_pictures
  subdir('picture')
endif
if wants_media
  subdir('media')
endif
