/* SPDX-License-Identifier: MIT */

#include "browser/chromium.h"

#include <sys/wait.h>

#include "browser/authorities.h"

/* clang-format off */
static const char *const flags[] = {
  "--remote-debugging-pipe", ("--user-data-dir=" SB_CHROMIUM_PROFILE), "--no-first-run",
  "--password-store=basic", "--disable-crash-reporter",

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

  /* Puppeteer's list, then two requests of its own and a renderer that no page has asked for. */
  ("--disable-features=AcceptCHFrame,IsolateSandboxedIframes,MediaRouter,OptimizationHints,"
   "ProcessPerSiteUpToMainFrameThreshold,Translate,WebUIOmniboxAimPopup,WebUIOmniboxPopup,"
   "WebUIReloadButton,NetworkTimeServiceQuerying,AutofillServerCommunication,"
   "SpareRendererForSitePerProcess"),
  NULL,
};

static const char *const headless_flags[] = {
  "--headless", "--enable-automation", "--hide-scrollbars", "--mute-audio", "about:blank", NULL,
};

static const char *const window_flags[] = {
  /* It then outlives its last window, for a last look at the storage. */
  "--no-startup-window", "--no-default-browser-check",

  /* The pipe would make it tell pages that a program drives it, and sign-in pages refuse that. Here
   * a person does. The second flag spares them a warning about the first. */
  "--disable-blink-features=AutomationControlled", "--test-type",

  /* The sandbox shares no memory with the X server. */
  "--no-xshm",
  NULL,
};
/* clang-format on */

static char *last_words;
static gboolean (*on_exited) (void);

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
  if (wait_status == 0 && on_exited != NULL && on_exited ())
    return;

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
build_command (const SbChromium *chromium)
{
  g_autoptr (GStrvBuilder) args = g_strv_builder_new ();
  g_autofree char *proxy =
      g_strdup_printf ("--proxy-server=socks5://127.0.0.1:%u", chromium->socks_port);
  g_autofree char *user_agent = g_strconcat ("--user-agent=", chromium->user_agent, NULL);

  g_strv_builder_add_many (args, g_getenv ("SUNABA_PROGRAM"), proxy, NULL);
  g_strv_builder_addv (args, (const char **) flags);
  if (chromium->user_agent != NULL)
    g_strv_builder_add (args, user_agent);
  if (g_getenv ("WAYLAND_DISPLAY") != NULL)
    g_strv_builder_add (args, "--ozone-platform=wayland");
  g_strv_builder_addv (
      args, (const char **) (chromium->on_exited != NULL ? window_flags : headless_flags));
  return g_strv_builder_end (args);
}

gboolean
sb_chromium_start (const SbChromium *chromium, GError **error)
{
  static const int numbers[] = { 3, 4 };
  g_auto (GStrv) argv = build_command (chromium);
  g_auto (GStrv) envp = g_environ_setenv (g_get_environ (), "HOME", SB_BROWSER_HOME, TRUE);
  int output_fd;
  GPid pid;

  envp = g_environ_setenv (envp, "XDG_CACHE_HOME", "/tmp/cache", TRUE);
  envp = g_environ_setenv (envp, "XDG_CONFIG_HOME", "/tmp/config", TRUE);
  if (chromium->languages != NULL)
    envp = g_environ_setenv (envp, "LANGUAGE", chromium->languages, TRUE);
  if (!g_spawn_async_with_pipes_and_fds (
          NULL, (const char **) argv, (const char **) envp,
          G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, -1, -1, -1,
          (int[]){ chromium->commands, chromium->replies }, numbers, G_N_ELEMENTS (numbers), &pid,
          NULL, NULL, &output_fd, error))
    return FALSE;

  on_exited = chromium->on_exited;
  watch (pid, output_fd);
  return TRUE;
}
