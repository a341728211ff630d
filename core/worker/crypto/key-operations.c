/* SPDX-License-Identifier: MIT */

/* Signing, encryption and key agreement with asymmetric keys. */

#include <openssl/ec.h>
#include <openssl/err.h>

#include "worker/crypto/functions.h"
#include "worker/crypto/support.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ECDSA_SIG, ECDSA_SIG_free)

typedef int (*Init) (EVP_PKEY_CTX *context);
typedef int (*Apply) (EVP_PKEY_CTX *context, guchar *output, size_t *output_length,
                      const guchar *input, size_t input_length);

static EVP_PKEY_CTX *
begin (EVP_PKEY *key, Init init, const char *settings)
{
  g_autoptr (EVP_PKEY_CTX) context = EVP_PKEY_CTX_new_from_pkey (NULL, key, NULL);
  g_autoptr (OSSL_PARAM) params = NULL;

  if (context == NULL || init (context) <= 0)
    return NULL;

  params = sb_crypto_parse_params (settings, EVP_PKEY_CTX_settable_params (context));
  if (params == NULL || EVP_PKEY_CTX_set_params (context, params) <= 0)
    return NULL;

  return g_steal_pointer (&context);
}

static SbValue
transform (const SbValue *args, Init init, Apply apply)
{
  g_autoptr (EVP_PKEY_CTX) context = begin (args[0].handle, init, args[1].data);
  size_t length = EVP_PKEY_get_size (args[0].handle);
  g_autofree guchar *output = g_malloc (length);

  if (context == NULL ||
      apply (context, output, &length, sb_crypto_bytes (&args[2]), args[2].length) <= 0)
    return sb_crypto_error ();

  return sb_crypto_bytes_value (g_steal_pointer (&output), length);
}

/* A signature that does not match leaves errors behind, but is an answer. */
static SbValue
verdict (int result)
{
  ERR_clear_error ();
  return sb_value_number (result == 1);
}

SbValue
sb_native_key_encrypt (const SbValue *args)
{
  return transform (args, EVP_PKEY_encrypt_init, EVP_PKEY_encrypt);
}

SbValue
sb_native_key_decrypt (const SbValue *args)
{
  return transform (args, EVP_PKEY_decrypt_init, EVP_PKEY_decrypt);
}

SbValue
sb_native_key_recover (const SbValue *args)
{
  return transform (args, EVP_PKEY_verify_recover_init, EVP_PKEY_verify_recover);
}

SbValue
sb_native_key_sign (const SbValue *args)
{
  return transform (args, EVP_PKEY_sign_init, EVP_PKEY_sign);
}

SbValue
sb_native_key_verify (const SbValue *args)
{
  g_autoptr (EVP_PKEY_CTX) context = begin (args[0].handle, EVP_PKEY_verify_init, args[1].data);

  if (context == NULL)
    return sb_crypto_error ();

  return verdict (EVP_PKEY_verify (context, sb_crypto_bytes (&args[3]), args[3].length,
                                   sb_crypto_bytes (&args[2]), args[2].length));
}

SbValue
sb_native_key_sign_message (const SbValue *args)
{
  g_autoptr (EVP_MD_CTX) context = EVP_MD_CTX_new ();
  size_t length = EVP_PKEY_get_size (args[0].handle);
  g_autofree guchar *output = g_malloc (length);

  if (context == NULL || EVP_DigestSignInit (context, NULL, NULL, NULL, args[0].handle) <= 0 ||
      EVP_DigestSign (context, output, &length, sb_crypto_bytes (&args[1]), args[1].length) <= 0)
    return sb_crypto_error ();

  return sb_crypto_bytes_value (g_steal_pointer (&output), length);
}

SbValue
sb_native_key_verify_message (const SbValue *args)
{
  g_autoptr (EVP_MD_CTX) context = EVP_MD_CTX_new ();

  if (context == NULL || EVP_DigestVerifyInit (context, NULL, NULL, NULL, args[0].handle) <= 0)
    return sb_crypto_error ();

  return verdict (EVP_DigestVerify (context, sb_crypto_bytes (&args[2]), args[2].length,
                                    sb_crypto_bytes (&args[1]), args[1].length));
}

SbValue
sb_native_key_agree (const SbValue *args)
{
  g_autoptr (EVP_PKEY_CTX) context = EVP_PKEY_CTX_new_from_pkey (NULL, args[0].handle, NULL);
  size_t length = EVP_PKEY_get_size (args[0].handle);
  g_autofree guchar *secret = g_malloc (length);

  if (context == NULL || EVP_PKEY_derive_init (context) <= 0 ||
      EVP_PKEY_derive_set_peer (context, args[1].handle) <= 0 ||
      EVP_PKEY_derive (context, secret, &length) <= 0)
    return sb_crypto_error ();

  return sb_crypto_bytes_value (g_steal_pointer (&secret), length);
}

SbValue
sb_native_signature_to_pair (const SbValue *args)
{
  const guchar *der = sb_crypto_bytes (&args[0]);
  g_autoptr (ECDSA_SIG) signature = d2i_ECDSA_SIG (NULL, &der, (long) args[0].length);
  int half = (int) args[1].number;
  g_autofree guchar *pair = g_malloc_n (2, half);

  if (signature == NULL || BN_bn2binpad (ECDSA_SIG_get0_r (signature), pair, half) < 0 ||
      BN_bn2binpad (ECDSA_SIG_get0_s (signature), pair + half, half) < 0)
    return sb_crypto_error ();

  return sb_crypto_bytes_value (g_steal_pointer (&pair), 2 * (gsize) half);
}

SbValue
sb_native_signature_from_pair (const SbValue *args)
{
  const guchar *pair = sb_crypto_bytes (&args[0]);
  int half = (int) args[0].length / 2;
  g_autoptr (ECDSA_SIG) signature = ECDSA_SIG_new ();
  guchar *der;
  int length;

  if (signature == NULL || !ECDSA_SIG_set0 (signature, BN_bin2bn (pair, half, NULL),
                                            BN_bin2bn (pair + half, half, NULL)))
    return sb_crypto_error ();

  length = i2d_ECDSA_SIG (signature, NULL);
  if (length <= 0)
    return sb_crypto_error ();

  /* The encoder advances the pointer that it is given. */
  der = g_malloc (length);
  i2d_ECDSA_SIG (signature, &(guchar *){ der });
  return sb_crypto_bytes_value (der, length);
}
