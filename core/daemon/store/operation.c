/* SPDX-License-Identifier: MIT */

#include "daemon/store/operation.h"

#include "base/error-result.h"
#include "base/json-writer.h"
#include "base/reason.h"

struct SbOperation
{
  SbHistory *history;
  SbBus *bus;
  char *id;
  char *heading; /* the receipt, without its lists */
  SbReceipt *receipt;
  SbTask task;
};

static void
operation_free (SbOperation *operation)
{
  sb_receipt_free (operation->receipt);
  g_free (operation->heading);
  g_free (operation->id);
  g_free (operation);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbOperation, operation_free)

SbOperation *
sb_operation_begin (SbHistory *history, SbCall *call, const char *kind, const char *subject,
                    GError **error)
{
  g_autoptr (SbOperation) operation = g_new (SbOperation, 1);

  *operation = (SbOperation){ history, sb_call_get_bus (call), sb_task_new_id (),
                              sb_json_object (kind, subject, NULL), sb_receipt_new () };
  operation->task = (SbTask){ .id = operation->id,
                              .caller = sb_caller_kind_name (sb_call_get_caller (call)->kind),
                              .created_ms = g_get_real_time () / 1000,
                              .receipt = sb_json_of (operation->heading) };
  return sb_history_add (history, &operation->task, error) ? g_steal_pointer (&operation) : NULL;
}

const char *
sb_operation_get_id (SbOperation *operation)
{
  return operation->id;
}

SbReceipt *
sb_operation_get_receipt (SbOperation *operation)
{
  return operation->receipt;
}

void
sb_operation_end (SbOperation *operation, SbJson value, const GError *failure)
{
  g_autoptr (GString) result = failure != NULL ? sb_error_to_result (failure) : sb_json_new ('{');
  g_autoptr (GString) receipt = sb_json_new ('{');
  SbTask *task = &operation->task;

  if (failure == NULL)
    {
      sb_json_add (result, "structuredContent", value);
      sb_json_add_boolean (result, "isError", FALSE);
      sb_json_close (result, '}');
    }

  sb_json_add_members (receipt, task->receipt);
  sb_receipt_write (operation->receipt, receipt);
  sb_json_add (receipt, "reason", sb_reason_of (failure));
  sb_json_close (receipt, '}');

  task->status = failure != NULL ? "failed" : "completed";
  task->error_code = failure != NULL ? sb_error_code (failure) : NULL;
  task->ended_ms = g_get_real_time () / 1000;
  task->receipt = sb_json_of_string (receipt);
  task->result = sb_json_of_string (result);
  sb_history_end (operation->history, task, TRUE);
  sb_task_announce (*task, operation->bus);
  operation_free (operation);
}
