/* SPDX-License-Identifier: MIT */

/* Hashes, HMAC and key derivation. */

#include <openssl/core_names.h>
#include <openssl/err.h>

#include "worker/crypto/functions.h"
#include "worker/crypto/support.h"

/* About what a context holds, with the engine's record of it. */
#define HASH_BYTES 512
#define HMAC_BYTES 2048

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EVP_KDF, EVP_KDF_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (EVP_KDF_CTX, EVP_KDF_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (EVP_MAC, EVP_MAC_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (EVP_MAC_CTX, EVP_MAC_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (EVP_MD, EVP_MD_free)

static SbValue
hash_value (EVP_MD_CTX *context)
{
  return sb_value_handle (context, (GDestroyNotify) EVP_MD_CTX_free, HASH_BYTES);
}

SbValue
sb_native_hash_new (const SbValue *args)
{
  /* Providers do not know aliases such as "RSA-SHA256". */
  const EVP_MD *alias = EVP_get_digestbyname (args[0].data);
  g_autoptr (EVP_MD) digest =
      EVP_MD_fetch (NULL, alias != NULL ? EVP_MD_get0_name (alias) : args[0].data, NULL);
  g_autoptr (EVP_MD_CTX) context = EVP_MD_CTX_new ();

  if (digest != NULL && EVP_DigestInit_ex2 (context, digest, NULL))
    return hash_value (g_steal_pointer (&context));

  ERR_clear_error ();
  return SB_UNDEFINED;
}

SbValue
sb_native_hash_describe (const SbValue *args)
{
  const EVP_MD *digest = EVP_MD_CTX_get0_md (args[0].handle);

  return sb_crypto_text_value (g_strdup_printf (
      "{\"name\":\"%s\",\"size\":%d,\"extendable\":%s}", EVP_MD_get0_name (digest),
      EVP_MD_get_size (digest), EVP_MD_get_flags (digest) & EVP_MD_FLAG_XOF ? "true" : "false"));
}

SbValue
sb_native_hash_copy (const SbValue *args)
{
  g_autoptr (EVP_MD_CTX) copy = EVP_MD_CTX_new ();

  if (copy == NULL || !EVP_MD_CTX_copy_ex (copy, args[0].handle))
    return sb_crypto_error ();

  return hash_value (g_steal_pointer (&copy));
}

SbValue
sb_native_hash_update (const SbValue *args)
{
  return sb_crypto_check (EVP_DigestUpdate (args[0].handle, args[1].data, args[1].length));
}

SbValue
sb_native_hash_finish (const SbValue *args)
{
  EVP_MD_CTX *context = args[0].handle;
  gsize length = (gsize) args[1].number;
  g_autofree guchar *output = g_malloc (MAX (length, EVP_MAX_MD_SIZE));
  gboolean ok = EVP_MD_get_flags (EVP_MD_CTX_get0_md (context)) & EVP_MD_FLAG_XOF
                    ? EVP_DigestFinalXOF (context, output, length)
                    : EVP_DigestFinal_ex (context, output, NULL);

  return ok ? sb_crypto_bytes_value (g_steal_pointer (&output), length) : sb_crypto_error ();
}

SbValue
sb_native_hmac_new (const SbValue *args)
{
  g_autoptr (EVP_MAC) hmac = EVP_MAC_fetch (NULL, OSSL_MAC_NAME_HMAC, NULL);
  g_autoptr (EVP_MAC_CTX) context = hmac != NULL ? EVP_MAC_CTX_new (hmac) : NULL;
  const OSSL_PARAM params[] = {
    OSSL_PARAM_utf8_string (OSSL_MAC_PARAM_DIGEST, (char *) args[0].data, args[0].length),
    OSSL_PARAM_END,
  };

  if (context == NULL ||
      !EVP_MAC_init (context, sb_crypto_bytes (&args[1]), args[1].length, params))
    return sb_crypto_error ();

  return sb_value_handle (g_steal_pointer (&context), (GDestroyNotify) EVP_MAC_CTX_free,
                          HMAC_BYTES);
}

SbValue
sb_native_hmac_update (const SbValue *args)
{
  return sb_crypto_check (
      EVP_MAC_update (args[0].handle, sb_crypto_bytes (&args[1]), args[1].length));
}

SbValue
sb_native_hmac_finish (const SbValue *args)
{
  g_autofree guchar *output = g_malloc (EVP_MAX_MD_SIZE);
  size_t length;

  if (!EVP_MAC_final (args[0].handle, output, &length, EVP_MAX_MD_SIZE))
    return sb_crypto_error ();

  return sb_crypto_bytes_value (g_steal_pointer (&output), length);
}

SbValue
sb_native_kdf_derive (const SbValue *args)
{
  g_autoptr (EVP_KDF) kdf = EVP_KDF_fetch (NULL, args[0].data, NULL);
  g_autoptr (EVP_KDF_CTX) context = kdf != NULL ? EVP_KDF_CTX_new (kdf) : NULL;
  g_autoptr (OSSL_PARAM) params =
      sb_crypto_parse_params (args[1].data, EVP_KDF_settable_ctx_params (kdf));

  return sb_crypto_check (
      context != NULL && params != NULL &&
      EVP_KDF_derive (context, sb_crypto_bytes (&args[2]), args[2].length, params) > 0);
}
