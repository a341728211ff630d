/* SPDX-License-Identifier: MIT */

/* A server that is the user's own program, with a message on each line of its stdin and stdout. */

#include <string.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/reason.h"
#include "common/lines.h"
#include "common/reader.h"
#include "common/recover-id.h"
#include "mcp-client/process.h"
#include "mcp-client/transport.h"

/* More is kept than is shown, so that a secret which the cut splits is far from what is shown. */
#define KEPT_LOG_BYTES (64 * SB_KIB)
#define SHOWN_LOG_CHARS 1500
#define KEPT_RUBBISH_BYTES (16 * SB_KIB)

/* Counted, since a handler may close it. */
typedef struct
{
  SbTransport base;
  SbProcess *process;
  SbStream *input;
  SbReader *output;
  SbReader *errors;
  SbLines lines;
  GString *log;     /* the end of its stderr */
  GString *rubbish; /* the last line of its stdout that was no message */
} Stdio;

static void
stdio_clear (gpointer data)
{
  Stdio *stdio = data;

  sb_lines_clear (&stdio->lines);
  g_string_free (stdio->log, TRUE);
  g_string_free (stdio->rubbish, TRUE);
  sb_definition_unref (stdio->base.definition);
}

static void
explain (SbTransport *transport, GString *message)
{
  Stdio *stdio = (Stdio *) transport;
  g_autofree char *rubbish =
      sb_definition_quote (transport->definition, stdio->rubbish->str, stdio->rubbish->len);
  g_autofree char *log =
      sb_definition_mask (transport->definition, stdio->log->str, stdio->log->len);
  glong excess = g_utf8_strlen (g_strstrip (log), -1) - SHOWN_LOG_CHARS;

  if (*rubbish != '\0')
    g_string_append_printf (message, "\nIts stdout had a line that is not MCP: %s", rubbish);
  if (*log != '\0')
    g_string_append_printf (message, "\nThe end of its stderr:\n%s",
                            g_utf8_offset_to_pointer (log, MAX (excess, 0)));
}

/* If the line was meant as an answer, its call need not wait for the timeout. */
static void
fail_unreadable (Stdio *stdio, const char *text, gsize length, SbError code, const char *problem)
{
  g_autofree char *id = sb_recover_id (text, length);
  g_autoptr (GError) error = g_error_new (SB_ERROR, code, "The answer of the server %s is %s.",
                                          stdio->base.definition->name, problem);

  stdio->base.handlers->failed (sb_json_to_int (sb_json_of (id), 0), &(SbAnswer){ .error = error },
                                stdio->base.user_data);
}

/* Many servers print a greeting or a log line among their messages, so rubbish is passed over. */
static void
read_line (Stdio *stdio, const char *text, gsize length)
{
  char first = *sb_json_view (text, length).text;
  g_autoptr (GError) error = NULL;
  SbJson message;

  if ((first == '{' || first == '[') &&
      sb_json_parse (text, length, SB_MAX_JSON_DEPTH, &message, &error))
    {
      if (stdio->base.handlers->received (message, 0, stdio->base.user_data) &&
          stdio->output != NULL)
        sb_reader_forgive (stdio->output);
      return;
    }

  g_string_append_len (g_string_truncate (stdio->rubbish, 0), text,
                       (gssize) MIN (length, KEPT_RUBBISH_BYTES));
  if (first == '{' && memmem (text, length, "\"jsonrpc\"", strlen ("\"jsonrpc\"")) != NULL)
    fail_unreadable (stdio, text, length,
                     error->code == SB_ERROR_TOO_LARGE ? SB_ERROR_TOO_LARGE : SB_ERROR_TOOL_ERROR,
                     error->message);
}

static void
on_line (const char *text, gsize length, gboolean is_too_long, gpointer user_data)
{
  Stdio *stdio = g_rc_box_acquire (user_data);

  if (is_too_long)
    fail_unreadable (stdio, text, length, SB_ERROR_TOO_LARGE,
                     "over 64 MB. Ask it for less at a time");
  else
    read_line (stdio, text, length);
  g_rc_box_release_full (stdio, stdio_clear);
}

static gsize
on_output (const char *data, gsize length, gpointer user_data)
{
  Stdio *stdio = user_data;

  return sb_lines_read (&stdio->lines, data, length, on_line, stdio);
}

static gsize
on_errors (const char *data, gsize length, gpointer user_data)
{
  Stdio *stdio = user_data;

  if (g_string_append_len (stdio->log, data, (gssize) length)->len > 2 * KEPT_LOG_BYTES)
    g_string_erase (stdio->log, 0, (gssize) (stdio->log->len - KEPT_LOG_BYTES));
  return length;
}

/* The owner hears of it once the process has ended, when its status and last words are known. */
static void
on_output_ended (gpointer user_data)
{
  Stdio *stdio = user_data;

  g_clear_pointer (&stdio->input, sb_stream_free);
  sb_process_stop (stdio->process);
}

static gsize
ignore_input (const char *data, gsize length, gpointer user_data)
{
  return length;
}

/* A server may shut down the direction of its stdin that it does not use. */
static void
on_input_ended (gboolean broken, gpointer user_data)
{
  if (broken)
    on_output_ended (user_data);
}

static void
on_exited (const char *how, gpointer user_data)
{
  Stdio *stdio = g_rc_box_acquire (user_data);
  g_autoptr (GString) message = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  sb_reader_drain (stdio->errors);
  sb_reader_drain (stdio->output);
  g_string_printf (message, "The server %s %s. The next call starts it again.",
                   stdio->base.definition->name, how);
  explain (&stdio->base, message);
  error = sb_error_new_for (SB_REASON ("server-ended", stdio->base.definition->name),
                            SB_ERROR_TOOL_ERROR, "%s", message->str);
  if (stdio->output != NULL)
    stdio->base.handlers->ended (error, stdio->base.user_data);
  g_rc_box_release_full (stdio, stdio_clear);
}

static void
send_line (SbTransport *transport, const SbOutgoing *message)
{
  Stdio *stdio = (Stdio *) transport;
  g_autoptr (GString) text = message->text;

  if (stdio->input != NULL)
    sb_lines_write (stdio->input, text);
}

static void
close_stdio (SbTransport *transport)
{
  Stdio *stdio = (Stdio *) transport;

  g_clear_pointer (&stdio->input, sb_stream_free);
  g_clear_pointer (&stdio->output, sb_reader_free);
  g_clear_pointer (&stdio->errors, sb_reader_free);
  g_clear_pointer (&stdio->process, sb_process_free);
  g_rc_box_release_full (stdio, stdio_clear);
}

SbTransport *
sb_stdio_transport_new (const SbTransport *base, GError **error)
{
  static const SbTransportClass class = { .send = send_line,
                                          .explain = explain,
                                          .close = close_stdio };
  static const SbStreamHandlers input_handlers = { ignore_input, on_input_ended };
  static const SbReaderHandlers output_handlers = { on_output, on_output_ended };
  static const SbReaderHandlers errors_handlers = { on_errors };
  Stdio *stdio = g_rc_box_new (Stdio);
  int fds[3];

  *stdio = (Stdio){ *base, .log = g_string_new (NULL), .rubbish = g_string_new (NULL) };
  stdio->base.class = &class;
  sb_definition_ref (base->definition);
  if ((stdio->process = sb_process_start (base->definition, fds, on_exited, stdio, error)) == NULL)
    {
      close_stdio (&stdio->base);
      return NULL;
    }

  stdio->input = sb_stream_new (fds[STDIN_FILENO], &input_handlers, stdio);
  stdio->output = sb_reader_new (fds[STDOUT_FILENO], &output_handlers, stdio);
  stdio->errors = sb_reader_new (fds[STDERR_FILENO], &errors_handlers, stdio);
  return &stdio->base;
}
