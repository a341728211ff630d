/* SPDX-License-Identifier: MIT */

/* An upstream proxy: its URL, read once, and what is said when it fails. */

#pragma once

#include <gio/gio.h>

typedef struct
{
  gboolean is_socks;
  char *host; /* without brackets */
  guint16 port;
  char *user; /* NULL without credentials, as is the password */
  char *password;
  char *label; /* the only part that a message may show */
} SbProxy;

/* Whether @url stands for no proxy. */
gboolean sb_proxy_is_direct (const char *url);

/* @from_system says that @url is not the value of network.proxy. */
SbProxy *sb_proxy_new (const char *url, gboolean from_system, GError **error);
SbProxy *sb_proxy_ref (SbProxy *proxy);
void sb_proxy_unref (SbProxy *proxy);

/* The value of a Proxy-Authorization header. */
char *sb_proxy_authorization (const char *user, const char *password);

/* If @error is the proxy's doing, makes it say so. */
void sb_proxy_explain (const SbProxy *proxy, GError **error);
