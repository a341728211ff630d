/* SPDX-License-Identifier: MIT */

#include "document/pdf/pdf.h"
#include "document/replace/replace.h"
#include "document/search/search.h"
#include "document/table/table.h"
#include "document/text.h"
#include "document/workbook/workbook.h"

static const SbMethod methods[] = {
  { "info", sb_method_info },
  { "extractText", sb_method_extract_text },
  { "extractTables", sb_method_extract_tables },
  { "convert", sb_method_convert },
  { "readTable", sb_method_read_table },
  { "readCells", sb_method_read_cells },
  { "writeTable", sb_method_write_table },
  { "editWorkbook", sb_method_edit_workbook },
  { "replaceText", sb_method_replace_text },
  { "mergePdf", sb_method_merge_pdf },
  { "splitPdf", sb_method_split_pdf },
  { "extractPages", sb_method_extract_pages },
  { "rotatePdf", sb_method_rotate_pdf },
  { "watermarkPdf", sb_method_watermark_pdf },
  { "compressPdf", sb_method_compress_pdf },
  { "protectPdf", sb_method_protect_pdf },
  { "unlockPdf", sb_method_unlock_pdf },
  { "readForm", sb_method_read_form },
  { "fillForm", sb_method_fill_form },
  { "renderPdf", sb_method_render_pdf },
  { "ocrPdf", sb_method_ocr_pdf },
  { "search", sb_method_search },
  { NULL },
};

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *params)
{
  sb_capability_invoke (methods, call, method, params);
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .minor = 5,
  .init = sb_plugin_init,
  .invoke = invoke,
};
