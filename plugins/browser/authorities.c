/* SPDX-License-Identifier: MIT */

#include "browser/authorities.h"

#include <cert.h>
#include <certdb.h>
#include <glib/gstdio.h>
#include <nss.h>
#include <pk11pub.h>
#include <prerror.h>

#define DATABASE SB_BROWSER_HOME "/.pki/nssdb"

static gboolean
trust (PK11SlotInfo *slot, const char *base64, const char *nickname)
{
  CERTCertTrust for_servers = { .sslFlags = CERTDB_VALID_CA | CERTDB_TRUSTED_CA };
  gsize length;
  g_autofree guchar *der = g_base64_decode (base64, &length);
  CERTCertificate *certificate = CERT_DecodeCertFromPackage ((char *) der, (int) length);
  gboolean ok;

  if (certificate == NULL)
    return FALSE;

  /* A server's own certificate vouches for that server. */
  if (!CERT_IsCACert (certificate, NULL))
    for_servers.sslFlags = CERTDB_TERMINAL_RECORD | CERTDB_TRUSTED;

  ok = PK11_ImportCert (slot, certificate, CK_INVALID_HANDLE, nickname, PR_FALSE) == SECSuccess &&
       CERT_ChangeCertTrust (CERT_GetDefaultCertDB (), certificate, &for_servers) == SECSuccess;
  CERT_DestroyCertificate (certificate);
  return ok;
}

static gboolean
write_database (GStrv certificates)
{
  PK11SlotInfo *slot;
  gboolean ok;

  if (NSS_InitReadWrite ("sql:" DATABASE) != SECSuccess)
    return FALSE;

  slot = PK11_GetInternalKeySlot ();
  ok = PK11_InitPin (slot, NULL, "") == SECSuccess;
  for (guint i = 0; ok && certificates[i] != NULL; i++)
    {
      g_autofree char *nickname = g_strdup_printf ("network.ca-file %u", i);

      ok = trust (slot, certificates[i], nickname);
    }

  PK11_FreeSlot (slot);
  return ok && NSS_Shutdown () == SECSuccess;
}

gboolean
sb_home_prepare (GStrv certificates, GError **error)
{
  static const char *const folders[] = { DATABASE, SB_BROWSER_HOME "/.pki", SB_BROWSER_HOME };

  if (g_mkdir_with_parents (DATABASE, 0700) < 0)
    return sb_fail_errno (error, "Cannot make the browser's home");
  if (certificates[0] != NULL && !write_database (certificates))
    return sb_fail (error, SB_ERROR_INVALID_CONFIG,
                    "The browser cannot use the certificates of network.ca-file (%s).",
                    PR_ErrorToName (PR_GetError ()));

  /* A tool chooses where downloads go, and a pkcs11.txt here would name a library to load. */
  for (gsize i = 0; i < G_N_ELEMENTS (folders); i++)
    if (g_chmod (folders[i], 0500) < 0)
      return sb_fail_errno (error, "Cannot protect the browser's home");

  return TRUE;
}
