/* SPDX-License-Identifier: MIT */

#include "browser/chromium.h"

#include <glib-unix.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/cleanup.h"
#include "browser/authorities.h"
#include "browser/relay.h"

/* clang-format off */
static const char *const flags[] = {
  "--headless", "--remote-debugging-pipe", "--user-data-dir=/tmp/profile", "--enable-automation",
  "--no-first-run", "--password-store=basic", "--hide-scrollbars", "--mute-audio",
  "--disable-crash-reporter",

  /* Everything by the proxy, which carries only TCP. */
  "--proxy-bypass-list=<-loopback>", "--disable-quic",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",

  /* Finding no other interface, WebRTC would wait for ever. */
  "--allow-loopback-in-peer-connection",

  /* No requests of its own. */
  "--disable-background-networking", "--disable-component-update", "--disable-sync",
  "--disable-default-apps", "--disable-client-side-phishing-detection", "--metrics-recording-only",
  "--disable-component-extensions-with-background-pages",

  /* The full browser has no switch for these, but refuses to connect to port 1. */
  "--gaia-url=https://localhost:1", "--gcm-checkin-url=https://localhost:1",
  "--component-updater=url-source=https://localhost:1",

  /* On Linux the network service has no sandbox, so a process for it would only cost time. */
  "--enable-features=NetworkServiceInProcess2",

  /* Shared memory goes to /tmp, where it is counted. So does the cache. */
  "--disable-dev-shm-usage", "--disk-cache-size=16000000", "--disable-gpu",

  /* Being frozen between scripts is no hang. */
  "--disable-hang-monitor", "--disable-gpu-watchdog",

  /* Pages behave as under Puppeteer's launcher: none is in the background, and nothing prompts. */
  "--allow-pre-commit-input", "--disable-background-timer-throttling",
  "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
  "--disable-ipc-flooding-protection", "--disable-popup-blocking", "--disable-prompt-on-repost",
  "--force-color-profile=srgb", "--export-tagged-pdf", "--generate-pdf-document-outline",

  /* Puppeteer's list, then a request of its own and a renderer that no page has asked for. */
  ("--disable-features=AcceptCHFrame,IsolateSandboxedIframes,MediaRouter,OptimizationHints,"
   "ProcessPerSiteUpToMainFrameThreshold,Translate,WebUIOmniboxAimPopup,WebUIOmniboxPopup,"
   "WebUIReloadButton,NetworkTimeServiceQuerying,SpareRendererForSitePerProcess"),
  NULL,
};
/* clang-format on */

static char *last_words;

/* A healthy Chromium logs errors too, such as that there is no D-Bus. */
static gboolean
on_output (GIOChannel *output, GIOCondition condition, gpointer user_data)
{
  GIOStatus status;
  char *line;

  while ((status = g_io_channel_read_line (output, &line, NULL, NULL, NULL)) == G_IO_STATUS_NORMAL)
    if (line[0] == '[' && strstr (line, ":FATAL:") == NULL)
      g_free (line);
    else
      {
        g_free (last_words);
        last_words = line;
      }

  return status == G_IO_STATUS_AGAIN;
}

/* The daemon quotes what is printed here. */
static void
on_ended (GPid pid, int wait_status, gpointer output)
{
  on_output (output, G_IO_IN, NULL);
  g_printerr ("Chromium ended with %s %d. %s", WIFSIGNALED (wait_status) ? "signal" : "status",
              WIFSIGNALED (wait_status) ? WTERMSIG (wait_status) : WEXITSTATUS (wait_status),
              last_words != NULL ? last_words : "");
  _exit (EXIT_FAILURE);
}

static void
watch (GPid pid, int output_fd)
{
  GIOChannel *output = g_io_channel_unix_new (output_fd);

  g_io_channel_set_encoding (output, NULL, NULL);
  g_io_channel_set_flags (output, G_IO_FLAG_NONBLOCK, NULL);
  g_io_add_watch (output, G_IO_IN | G_IO_HUP, on_output, NULL);
  g_child_watch_add (pid, on_ended, output);
}

static GStrv
build_command (guint16 socks_port)
{
  g_autoptr (GStrvBuilder) args = g_strv_builder_new ();
  g_autofree char *proxy = g_strdup_printf ("--proxy-server=socks5://127.0.0.1:%u", socks_port);

  g_strv_builder_add (args, g_getenv ("SUNABA_PROGRAM"));
  g_strv_builder_addv (args, (const char **) flags);
  g_strv_builder_add_many (args, proxy, "about:blank", NULL);
  return g_strv_builder_end (args);
}

/* Returns Chromium's end, or -1. */
static int
emit_socket (sunaba_call *call, const char *name)
{
  int ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
    return -1;

  g_unix_set_fd_nonblocking (ends[0], TRUE, NULL);
  sb_host_emit (call, name, sb_json_of ("null"), ends[0]);
  close (ends[0]);
  return ends[1];
}

gboolean
sb_chromium_start (sunaba_call *call, guint16 socks_port, GError **error)
{
  static const int numbers[] = { 3, 4 };
  g_auto (GStrv) argv = build_command (socks_port);
  g_auto (GStrv) envp = g_environ_setenv (g_get_environ (), "HOME", SB_BROWSER_HOME, TRUE);
  g_autofd int commands = emit_socket (call, "commands");
  g_autofd int replies = commands >= 0 ? emit_socket (call, "replies") : -1;
  int output_fd;
  GPid pid;

  if (replies < 0)
    return sb_fail_errno (error, "Cannot make a socket for Chromium");
  if (sb_host->get_number (call, "persistSession", 0) != 0 &&
      !sb_relay_insert (&commands, &replies, error))
    return FALSE;

  envp = g_environ_setenv (envp, "XDG_CACHE_HOME", "/tmp/cache", TRUE);
  envp = g_environ_setenv (envp, "XDG_CONFIG_HOME", "/tmp/config", TRUE);
  if (!g_spawn_async_with_pipes_and_fds (NULL, (const char **) argv, (const char **) envp,
                                         G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
                                         NULL, NULL, -1, -1, -1, (int[]){ commands, replies },
                                         numbers, G_N_ELEMENTS (numbers), &pid, NULL, NULL,
                                         &output_fd, error))
    return FALSE;

  watch (pid, output_fd);
  return TRUE;
}
