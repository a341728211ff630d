/* SPDX-License-Identifier: MIT */

#include "document/input.h"

#include "document/mail/mail.h"
#include "document/open.h"

SbSource *
sb_source_open_input (SbJob *job, GError **error)
{
  g_autoptr (SbSource) source =
      sb_source_open (job, sb_host->get_string (job->call, "input"), error);

  if (source != NULL && sb_json_get (job->options, "attachment").text != NULL &&
      !sb_mail_open_attachment (source, error))
    return NULL;

  return source != NULL && sb_source_check_readable (source, error) ? g_steal_pointer (&source)
                                                                    : NULL;
}
