/* SPDX-License-Identifier: MIT */

/* A capability's work for a frontend, which must not parse a tool's data itself. It gets a sandbox
 * of its own and one file to read, and belongs to no run. */

#include "base/cleanup.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/api/api.h"
#include "daemon/capability/sandbox.h"
#include "daemon/loader/plugins.h"

typedef struct
{
  SbCall *call;
  char *method;
  SbSandbox *sandbox;
  guint timer;
} Work;

static void
work_free (Work *work)
{
  sb_clear_source (&work->timer);
  sb_sandbox_free (work->sandbox);
  g_free (work->method);
  g_free (work);
}

static void
on_ended (SbSandbox *sandbox, const GError *reason, gpointer user_data)
{
  Work *work = user_data;

  sb_call_return_error (work->call, reason);
  work_free (work);
}

static void
on_cancelled (void *user_data)
{
  g_autoptr (GError) error = g_error_new (SB_ERROR, SB_ERROR_CANCELLED, "The call was cancelled.");

  on_ended (NULL, error, user_data);
}

/* There is no run whose timeout would stop a plugin that computes for ever. */
static void
on_late (gpointer user_data)
{
  Work *work = user_data;
  g_autoptr (GError) error =
      g_error_new (SB_ERROR, SB_ERROR_TIMEOUT, "%s took too long, and was stopped.", work->method);

  work->timer = 0;
  on_ended (NULL, error, work);
}

static void
on_loaded (SbSandbox *sandbox, gpointer user_data)
{
  Work *work = user_data;

  sb_sandbox_invoke (sandbox, 1, work->call, work->method,
                     sb_json_get (sb_call_get_params (work->call), "options"), SB_JSON_NONE);
}

static void
on_frame (SbSandbox *sandbox, const SbFrame *frame, gpointer user_data)
{
  Work *work = user_data;
  g_autoptr (GError) error = frame->type == SB_FRAME_ERROR ? sb_sandbox_read_error (frame) : NULL;

  if (error != NULL)
    on_ended (sandbox, error, work);
  else if (frame->type == SB_FRAME_RESULT)
    {
      sb_call_return (work->call, frame->body);
      work_free (work);
    }
  else if (frame->type == SB_FRAME_CALL && g_str_equal (frame->name, "open"))
    sb_channel_send (
        sb_sandbox_get_channel (sandbox),
        &(SbFrame){ .type = SB_FRAME_RESULT, .id = frame->id, .fd = sb_call_get_fd (work->call) });
  else if (frame->type == SB_FRAME_CALL)
    sb_channel_send_error (sb_sandbox_get_channel (sandbox), frame->id, "permission_denied",
                           "A role may only open its one input.");
}

static gboolean
plugins_call_role (SbPlugins *plugins, SbCall *call, SbJson params, GError **error)
{
  static const SbSandboxHandlers handlers = { on_loaded, on_frame, on_ended };
  g_autofree char *role = sb_json_get_string (params, "role");
  SbPlugin *plugin = sb_plugins_find_role (plugins, role);
  guint seconds = sb_config_get_uint (plugins->env.config, "limits.cpu-window-seconds");
  g_autofree Work *work = g_new0 (Work, 1);

  if (plugin == NULL)
    return sb_fail_for (error, SB_REASON ("part-missing"), SB_ERROR_NOT_FOUND,
                        "No installed plugin has the role %s. " SB_MISSING_PLUGIN_ADVICE, role);
  if (sb_call_get_fd (call) < 0)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "The call needs its input's descriptor.");
  if ((work->sandbox = sb_sandbox_start (plugin, (SbExtras){ 0 }, &handlers, work, error)) == NULL)
    return FALSE;

  work->call = call;
  work->method = sb_json_get_string (sb_plugin_get (plugin, "roles"), role);
  work->timer = g_timeout_add_once (seconds * 1000, on_late, work);
  sb_call_on_cancel (call, on_cancelled, g_steal_pointer (&work));
  return TRUE;
}

const SbMethod sb_api_roles[] = {
  { "plugins.call-role", SB_SLOW, G_CALLBACK (plugins_call_role) },
  { NULL },
};
