/* SPDX-License-Identifier: MIT */

/* Symmetric ciphers. The caller provides the output, which spares a copy of it. */

#include <openssl/err.h>

#include "worker/crypto/functions.h"
#include "worker/crypto/support.h"

/* About what a context holds, with its key schedule. */
#define CIPHER_BYTES 2048

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EVP_CIPHER_CTX, EVP_CIPHER_CTX_free)

static EVP_CIPHER *
fetch_cipher (const char *name)
{
  /* Providers do not know aliases such as "aes128-wrap". */
  const EVP_CIPHER *alias = EVP_get_cipherbyname (name);

  return EVP_CIPHER_fetch (NULL, alias != NULL ? EVP_CIPHER_get0_name (alias) : name, NULL);
}

static gboolean
is_authenticated (const EVP_CIPHER *cipher)
{
  return (EVP_CIPHER_get_flags (cipher) & EVP_CIPH_FLAG_AEAD_CIPHER) != 0;
}

/* NULL for the modes that need more than these functions tell them, such as CCM. */
static const char *
name_mode (const EVP_CIPHER *cipher)
{
  switch (EVP_CIPHER_get_mode (cipher))
    {
    case EVP_CIPH_CBC_MODE:
      return is_authenticated (cipher) ? NULL : "cbc";
    case EVP_CIPH_CFB_MODE:
      return "cfb";
    case EVP_CIPH_CTR_MODE:
      return "ctr";
    case EVP_CIPH_ECB_MODE:
      return "ecb";
    case EVP_CIPH_GCM_MODE:
      return "gcm";
    case EVP_CIPH_OFB_MODE:
      return "ofb";
    case EVP_CIPH_STREAM_CIPHER:
      return "stream";
    case EVP_CIPH_WRAP_MODE:
      return "wrap";
    default:
      return NULL;
    }
}

SbValue
sb_native_cipher_describe (const SbValue *args)
{
  g_autoptr (EVP_CIPHER) cipher = fetch_cipher (args[0].data);
  const char *mode = cipher != NULL ? name_mode (cipher) : NULL;

  ERR_clear_error ();
  if (mode == NULL)
    return SB_UNDEFINED;

  return sb_crypto_text_value (g_strdup_printf (
      "{\"mode\":\"%s\",\"keyLength\":%d,\"ivLength\":%d,\"blockSize\":%d,\"authenticated\":%s}",
      mode, EVP_CIPHER_get_key_length (cipher), EVP_CIPHER_get_iv_length (cipher),
      EVP_CIPHER_get_block_size (cipher), is_authenticated (cipher) ? "true" : "false"));
}

SbValue
sb_native_cipher_new (const SbValue *args)
{
  g_autoptr (EVP_CIPHER) cipher = fetch_cipher (args[0].data);
  g_autoptr (EVP_CIPHER_CTX) context = EVP_CIPHER_CTX_new ();
  int encrypt = args[1].number != 0;
  const SbValue *key = &args[2];
  const SbValue *iv = &args[3];

  if (cipher == NULL || context == NULL ||
      !EVP_CipherInit_ex2 (context, cipher, NULL, NULL, encrypt, NULL) ||
      (is_authenticated (cipher) &&
       EVP_CIPHER_CTX_ctrl (context, EVP_CTRL_AEAD_SET_IVLEN, (int) iv->length, NULL) <= 0) ||
      !EVP_CipherInit_ex2 (context, NULL, sb_crypto_bytes (key),
                           iv->length > 0 ? sb_crypto_bytes (iv) : NULL, encrypt, NULL))
    return sb_crypto_error ();

  return sb_value_handle (g_steal_pointer (&context), (GDestroyNotify) EVP_CIPHER_CTX_free,
                          CIPHER_BYTES);
}

SbValue
sb_native_cipher_set_padding (const SbValue *args)
{
  return sb_crypto_check (EVP_CIPHER_CTX_set_padding (args[0].handle, args[1].number != 0));
}

SbValue
sb_native_cipher_authenticate (const SbValue *args)
{
  int length;

  return sb_crypto_check (EVP_CipherUpdate (args[0].handle, NULL, &length,
                                            sb_crypto_bytes (&args[1]), (int) args[1].length));
}

SbValue
sb_native_cipher_update (const SbValue *args)
{
  int length;

  if (!EVP_CipherUpdate (args[0].handle, sb_crypto_bytes (&args[2]), &length,
                         sb_crypto_bytes (&args[1]), (int) args[1].length))
    return sb_crypto_error ();

  return sb_value_number (length);
}

SbValue
sb_native_cipher_finish (const SbValue *args)
{
  g_autofree guchar *output = g_malloc (EVP_MAX_BLOCK_LENGTH);
  int length;

  if (!EVP_CipherFinal_ex (args[0].handle, output, &length))
    return sb_crypto_error ();

  return sb_crypto_bytes_value (g_steal_pointer (&output), length);
}

SbValue
sb_native_cipher_exchange_tag (const SbValue *args)
{
  EVP_CIPHER_CTX *context = args[0].handle;
  int request =
      EVP_CIPHER_CTX_is_encrypting (context) ? EVP_CTRL_AEAD_GET_TAG : EVP_CTRL_AEAD_SET_TAG;

  return sb_crypto_check (
      EVP_CIPHER_CTX_ctrl (context, request, (int) args[1].length, sb_crypto_bytes (&args[1])) > 0);
}
