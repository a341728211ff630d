/* SPDX-License-Identifier: MIT */

/* Makes errors of libxlsxwriter's failures. */

#include "document/table/writer.h"

gboolean
sb_xlsx_check_status (lxw_error status, GError **error)
{
  return status == LXW_NO_ERROR ||
         sb_fail (error, SB_ERROR_TOO_LARGE,
                  "The XLSX could not be put together (%s). Split the rows, or write CSV.",
                  lxw_strerror (status));
}
