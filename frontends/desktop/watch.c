/* SPDX-License-Identifier: MIT */

/* Keeps a page up to date while it is shown. */

#include "base/cleanup.h"
#include "desktop/widgets.h"

/* Changes that come in a burst are shown once. */
#define REFRESH_DELAY_MS 100

typedef struct
{
  void (*refresh) (gpointer widget);
  guint timer;
} Watch;

static void
watch_free (gpointer data)
{
  g_autofree Watch *watch = data;

  sb_clear_source (&watch->timer);
}

static void
refresh_now (gpointer widget)
{
  Watch *watch = g_object_get_data (widget, "watch");

  watch->timer = 0;
  if (gtk_widget_get_mapped (widget))
    watch->refresh (widget);
}

void
sb_watch_poke (GtkWidget *widget)
{
  Watch *watch = g_object_get_data (G_OBJECT (widget), "watch");

  if (watch->timer == 0 && gtk_widget_get_mapped (widget))
    watch->timer = g_timeout_add_once (REFRESH_DELAY_MS, refresh_now, widget);
}

void
sb_watch (GtkWidget *widget, const char *topic, void (*refresh) (gpointer widget))
{
  g_autofree char *signal = g_strconcat ("changed::", topic, NULL);

  g_signal_connect_object (sb_link_get (), signal, G_CALLBACK (sb_watch_poke), widget,
                           G_CONNECT_SWAPPED);
  if (g_object_get_data (G_OBJECT (widget), "watch") != NULL)
    return;

  g_object_set_data_full (G_OBJECT (widget), "watch",
                          g_memdup2 (&(Watch){ refresh }, sizeof (Watch)), watch_free);
  g_signal_connect (widget, "map", G_CALLBACK (refresh), NULL);
}
