/* SPDX-License-Identifier: MIT */

/* The document plugin, called as its host would. SUNABA_FUZZ_FORMAT names what the input is. */

#include <sys/mman.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "document/office/ole.h"
#include "document/office/soffice.h"
#include "document/pdf/render.h"
#include "fuzz.h"
#include "operands.h"
#include "parts.h"

struct sunaba_call
{
  int fd;
  SbJson options;
  GPtrArray *strings;
};

typedef struct
{
  const char *name;
  const char *extension;
  gboolean is_package;
  gboolean has_cells;
} Format;

static const Format formats[] = {
  { "csv", "csv", FALSE, TRUE },
  { "docx", "docx", TRUE },
  { "html", "html" },
  { "mail", "eml" },
  { "odf", "odt", TRUE, TRUE },
  { "ole", "doc" },
  { "pdf", "pdf" },
  { "pptx", "pptx", TRUE },
  { "xlsx", "xlsx", TRUE, TRUE },
};

static const Format *format;

/* The linker's --wrap sends calls to these. LibreOffice must not get hostile files outside a
 * sandbox, and ASan sees a read past the end of the input only if that is on the heap. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
typeof (sb_soffice_convert) __wrap_sb_soffice_convert;
typeof (sb_soffice_recalculate) __wrap_sb_soffice_recalculate;
typeof (sb_viewer_render) __wrap_sb_viewer_render;
__attribute__ ((
    visibility ("default"))) typeof (g_mapped_file_get_bytes) __wrap_g_mapped_file_get_bytes;

GBytes *
__wrap_sb_soffice_recalculate (const SbSource *source, GError **error)
{
  sb_fail (error, SB_ERROR_NOT_FOUND, "This needs LibreOffice.");
  return NULL;
}

GBytes *
__wrap_sb_soffice_convert (const SbSource *source, GBytes *content, const char *extension,
                           gboolean recalculates, GError **error)
{
  /* As when LibreOffice has failed. */
  if (source->format >= SB_FORMAT_DOC && source->format <= SB_FORMAT_PPT)
    sb_ole_seems_locked (source);

  return __wrap_sb_soffice_recalculate (source, error);
}

/* Looking for ink on pages without text would take most of the time, all in poppler and cairo.
 * And cairo leaks when it cannot scale a font. */
GdkPixbuf *
__wrap_sb_viewer_render (PopplerPage *page, double dpi, GError **error)
{
  sb_fail (error, SB_ERROR_INTERNAL, "Nothing is drawn.");
  return NULL;
}

GBytes *
__wrap_g_mapped_file_get_bytes (GMappedFile *file)
{
  return g_bytes_new (g_mapped_file_get_contents (file), g_mapped_file_get_length (file));
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* The daemon would end the sandbox for a result that is no JSON. */
static void
complete (sunaba_call *call, const sunaba_message *result)
{
  g_autoptr (GError) error = NULL;
  SbJson parsed;

  sb_json_parse (result->json, result->length, SB_MAX_JSON_DEPTH, &parsed, &error);
  g_assert_no_error (error);
}

static void
fail (sunaba_call *call, const sunaba_error *error)
{
  g_assert_cmpstr (error->message, >, "");
}

static const char *
get_string (sunaba_call *call, const char *option)
{
  char *value = sb_json_get_string (call->options, option);

  g_ptr_array_add (call->strings, value);
  return value;
}

static double
get_number (sunaba_call *call, const char *option, double fallback)
{
  return sb_option_number (call->options, option, fallback);
}

static int
open_input (sunaba_call *call, const char *path)
{
  return dup (call->fd);
}

/* The input is also the file that an output would replace. */
static int
open_replaced (sunaba_call *call, const char *label)
{
  return dup (call->fd);
}

static sunaba_output *
create_output (sunaba_call *call, const char *name)
{
  return (sunaba_output *) call;
}

static void
write_output (sunaba_output *output, const void *bytes, size_t length, int64_t offset)
{
}

static void
progress (sunaba_call *call, double done, double total)
{
}

static const sunaba_host host = {
  .size = sizeof host,
  .minor = SUNABA_ABI_MINOR,
  .complete = complete,
  .fail = fail,
  .get_string = get_string,
  .get_number = get_number,
  .open_input = open_input,
  .create_output = create_output,
  .write_output = write_output,
  .progress = progress,
  .open_replaced = open_replaced,
};

static void
invoke (const char *method, int fd, const char *more_options)
{
  g_autofree char *options =
      g_strdup_printf ("{\"input\":\"/fuzz.%s\",\"ocr\":false%s}", format->extension, more_options);
  g_autoptr (GPtrArray) strings = g_ptr_array_new_with_free_func (g_free);
  sunaba_call call = { fd, sb_json_of (options), strings };
  sunaba_message params = sb_message (call.options, -1);

  sunaba_plugin_v1.invoke (&call, method, &params);
}

static void
edit_workbook (int fd)
{
  invoke ("document.writeTable", fd, ",\"rows\":[[1]]");
  invoke (
      "document.editWorkbook", fd,
      ",\"cells\":{\"B2\":{\"date\":\"2024-01-05\"},\"A3\":\"a\"},\"addSheets\":{\"New\":[[1]]}");
  invoke ("document.editWorkbook", fd, ",\"appendRows\":{\"A1\":[[\"a\",2],[\"b\"]]}");
}

static void
replace_text (int fd)
{
#define REPLACEMENTS                                                                               \
  ",\"replacements\":{\"e\":\"1\\n2\",\"{{name}}\":\"\",\"{{item}}\":[{\"{{item}}\":1},{}]}"

  invoke ("document.replaceText", fd, REPLACEMENTS);
  invoke ("document.replaceText", fd, REPLACEMENTS ",\"trackChanges\":true");
}

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_strcmp0 (g_getenv ("SUNABA_FUZZ_FORMAT"), formats[i].name) == 0)
      format = &formats[i];
  if (format == NULL)
    g_error ("SUNABA_FUZZ_FORMAT names no format");

  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL);
  sunaba_plugin_v1.init (&host, NULL);
  return 0;
}

size_t
LLVMFuzzerCustomMutator (uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
  if (g_str_equal (format->name, "pdf"))
    return sb_operands_mutate (data, size, max_size, seed);

  return format->is_package || g_str_equal (format->name, "html")
             ? sb_parts_mutate (data, size, max_size, seed)
             : LLVMFuzzerMutate (data, size, max_size);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GBytes) file =
      format->is_package ? sb_parts_zip (data, size) : g_bytes_new (data, size);
  g_autofd int fd = memfd_create ("input", MFD_CLOEXEC);

  g_assert_no_errno ((int) write (fd, g_bytes_get_data (file, NULL), g_bytes_get_size (file)));
  invoke ("document.info", fd, "");
  invoke ("document.extractText", fd, "");
  invoke ("document.extractTables", fd, "");
  invoke ("document.convert", fd, ",\"format\":\"markdown\"");
  if (format->has_cells)
    {
      invoke ("document.readTable", fd, "");
      invoke ("document.readCells", fd, "");
      invoke ("document.convert", fd, ",\"format\":\"tsv\"");
    }
  if (g_str_equal (format->name, "xlsx"))
    edit_workbook (fd);
  else if (format->is_package)
    replace_text (fd);
  return 0;
}
