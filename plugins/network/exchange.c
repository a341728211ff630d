/* SPDX-License-Identifier: MIT */

#include "network/exchange.h"

void
sb_exchange_send_head (SbExchange *exchange, const SbHttpMessage *message, const SbTarget *target,
                       GAsyncReadyCallback callback, gpointer user_data)
{
  exchange->funcs->send_head (exchange, message, target,
                              g_task_new (NULL, exchange->cancellable, callback, user_data));
}

void
sb_exchange_send_body (SbExchange *exchange, const char *data, gsize length, gboolean is_last,
                       GAsyncReadyCallback callback, gpointer user_data)
{
  exchange->funcs->send_body (exchange, data, length, is_last,
                              g_task_new (NULL, exchange->cancellable, callback, user_data));
}

gboolean
sb_exchange_send_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

void
sb_exchange_receive (SbExchange *exchange, GAsyncReadyCallback callback, gpointer user_data)
{
  exchange->funcs->receive (exchange,
                            g_task_new (NULL, exchange->cancellable, callback, user_data));
}

GBytes *
sb_exchange_receive_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
sb_exchange_close (SbExchange *exchange)
{
  exchange->funcs->close (exchange);
}

void
sb_exchange_free (SbExchange *exchange)
{
  exchange->funcs->free (exchange);
}
