/* SPDX-License-Identifier: MIT */

/* Makes asymmetric keys, and takes them apart. */

#include <openssl/err.h>

#include "worker/crypto/functions.h"
#include "worker/crypto/support.h"

SbValue
sb_native_key_generate (const SbValue *args)
{
  g_autoptr (EVP_PKEY_CTX) context = EVP_PKEY_CTX_new_from_name (NULL, args[0].data, NULL);
  g_autoptr (OSSL_PARAM) params = NULL;
  EVP_PKEY *key = NULL;

  if (context == NULL || EVP_PKEY_keygen_init (context) <= 0)
    return sb_crypto_error ();

  params = sb_crypto_parse_params (args[1].data, EVP_PKEY_CTX_settable_params (context));
  if (params != NULL && EVP_PKEY_CTX_set_params (context, params) > 0)
    EVP_PKEY_generate (context, &key);

  return sb_crypto_key_value (key);
}

SbValue
sb_native_key_assemble (const SbValue *args)
{
  g_autoptr (EVP_PKEY_CTX) context = EVP_PKEY_CTX_new_from_name (NULL, args[0].data, NULL);
  g_autoptr (OSSL_PARAM) params = NULL;
  EVP_PKEY *key = NULL;

  if (context == NULL)
    return sb_crypto_error ();

  params =
      sb_crypto_parse_params (args[1].data, EVP_PKEY_fromdata_settable (context, EVP_PKEY_KEYPAIR));
  if (params != NULL && EVP_PKEY_fromdata_init (context) > 0)
    EVP_PKEY_fromdata (context, &key, EVP_PKEY_KEYPAIR, params);

  return sb_crypto_key_value (key);
}

SbValue
sb_native_key_check (const SbValue *args)
{
  g_autoptr (EVP_PKEY_CTX) context = EVP_PKEY_CTX_new_from_pkey (NULL, args[0].handle, NULL);

  return sb_crypto_check (context != NULL && EVP_PKEY_check (context) > 0);
}

SbValue
sb_native_key_describe (const SbValue *args)
{
  const EVP_PKEY *key = args[0].handle;
  char curve[80] = "";

  EVP_PKEY_get_group_name (key, curve, sizeof curve, NULL);
  ERR_clear_error ();
  return sb_crypto_text_value (g_strdup_printf ("{\"kind\":\"%s\",\"bits\":%d,\"curve\":\"%s\"}",
                                                EVP_PKEY_get0_type_name (key),
                                                EVP_PKEY_get_bits (key), curve));
}

SbValue
sb_native_key_integer (const SbValue *args)
{
  g_autoptr (BIGNUM) integer = NULL;
  guchar *bytes;
  int length;

  if (!EVP_PKEY_get_bn_param (args[0].handle, args[1].data, &integer))
    return sb_crypto_error ();

  length = MAX (BN_num_bytes (integer), (int) args[2].number);
  bytes = g_malloc (length);
  BN_bn2binpad (integer, bytes, length);
  return sb_crypto_bytes_value (bytes, length);
}

SbValue
sb_native_key_octets (const SbValue *args)
{
  guchar bytes[256];
  size_t length;

  if (!EVP_PKEY_get_octet_string_param (args[0].handle, args[1].data, bytes, sizeof bytes, &length))
    return sb_crypto_error ();

  return sb_crypto_bytes_value (g_memdup2 (bytes, length), length);
}

SbValue
sb_native_key_equals (const SbValue *args)
{
  gboolean equal = EVP_PKEY_eq (args[0].handle, args[1].handle) == 1;

  ERR_clear_error ();
  return sb_value_number (equal);
}
