/* SPDX-License-Identifier: MIT */

/* Preloaded into LibreOffice, so that a document cannot make it read another file.
 *
 * LibreOffice's settings stop most links, but not a picture in an RTF's field or an HTML's
 * background. All its filters open files through osl_openFile(), which is part of its stable ABI.
 */

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define SCHEME "file://"
#define NO_SUCH_FILE 2 /* osl_File_E_NOENT */

/* rtl_uString */
typedef struct
{
  int32_t references;
  int32_t length;
  uint16_t units[];
} Url;

typedef int OpenFile (const Url *url, void **handle, uint32_t flags);

__attribute__ ((visibility ("default"))) OpenFile osl_openFile;

/* Where distributions put parts of it, beside the installation that soffice.c names. */
static const char *const own_folders[] = {
  "/etc/libreoffice",       "/usr/share/libreoffice", "/var/lib/libreoffice",
  "/usr/local/share/fonts", "/usr/share/fonts",       NULL,
};

/* It needs none of those that it comes with. */
static const char *const pictures[] = {
  ".bmp", ".emf", ".gif", ".jpg", ".png", ".svg", ".wmf", NULL
};

static bool
is_within (const char *path, const char *folder)
{
  return folder != NULL && strncmp (path, folder, strlen (folder)) == 0 &&
         path[strlen (folder)] == '/';
}

static bool
is_allowed (const char *path)
{
  if (is_within (path, getenv ("HOME")))
    return true;

  for (const char *const *extension = pictures; *extension != NULL; extension++)
    if (strcasestr (path, *extension) != NULL)
      return false;
  for (const char *const *folder = own_folders; *folder != NULL; folder++)
    if (is_within (path, *folder))
      return true;

  return is_within (path, getenv ("SUNABA_OFFICE_INSTALLATION"));
}

/* Leaves @path as the kernel will get it, as far as that is ASCII. */
static bool
decode (const Url *url, char path[PATH_MAX])
{
  size_t length = 0;

  for (int32_t i = 0; i < url->length && length < PATH_MAX - 1; i++)
    if (url->units[i] == '%' && i + 2 < url->length)
      {
        char digits[] = { (char) url->units[i + 1], (char) url->units[i + 2], '\0' };

        path[length++] = (char) strtol (digits, NULL, 16);
        i += 2;
      }
    else
      path[length++] = (char) (url->units[i] < 0x80 ? url->units[i] : '?');

  path[length] = '\0';
  return url->length < PATH_MAX;
}

int
osl_openFile (const Url *url, void **handle, uint32_t flags)
{
  OpenFile *open_file = (OpenFile *) dlsym (RTLD_NEXT, "osl_openFile");
  char text[PATH_MAX], real[PATH_MAX];
  const char *path = text + strlen (SCHEME);

  if (!decode (url, text) || strncmp (text, SCHEME, strlen (SCHEME)) != 0)
    return NO_SUCH_FILE;

  /* Its own files are often named by way of "..". */
  if (strstr (path, "/..") != NULL)
    path = realpath (path, real);

  return path != NULL && is_allowed (path) ? open_file (url, handle, flags) : NO_SUCH_FILE;
}
