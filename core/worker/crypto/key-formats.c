/* SPDX-License-Identifier: MIT */

/* Reads and writes asymmetric keys as PEM and DER. */

#include <openssl/encoder.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include "worker/crypto/functions.h"
#include "worker/crypto/support.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OSSL_ENCODER_CTX, OSSL_ENCODER_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (X509, X509_free)

/* Without a callback, OpenSSL would look for a terminal to ask on. */
static int
give_passphrase (char *buffer, int size, int writing, void *user_data)
{
  const SbValue *passphrase = user_data;

  if (passphrase == NULL || passphrase->length > (gsize) size)
    return -1;

  memcpy (buffer, sb_crypto_bytes (passphrase), passphrase->length);
  return (int) passphrase->length;
}

static EVP_PKEY *
read_public_pem (BIO *input)
{
  g_autoptr (X509) certificate = NULL;
  EVP_PKEY *key = PEM_read_bio_PUBKEY (input, NULL, give_passphrase, NULL);

  if (key != NULL || BIO_reset (input) <= 0)
    return key;

  certificate = PEM_read_bio_X509 (input, NULL, give_passphrase, NULL);
  return certificate != NULL ? X509_get_pubkey (certificate) : NULL;
}

static EVP_PKEY *
read_key (const SbValue *data, const char *form, SbValue *passphrase)
{
  const guchar *der = sb_crypto_bytes (data);
  g_autoptr (BIO) input = BIO_new_mem_buf (der, (int) data->length);

  if (g_str_equal (form, "public pem"))
    return read_public_pem (input);
  if (g_str_equal (form, "public spki"))
    return d2i_PUBKEY (NULL, &der, (long) data->length);
  if (g_str_equal (form, "public pkcs1"))
    return d2i_PublicKey (EVP_PKEY_RSA, NULL, &der, (long) data->length);
  if (g_str_equal (form, "private pem"))
    return PEM_read_bio_PrivateKey (input, NULL, give_passphrase, passphrase);
  if (g_str_equal (form, "private encrypted"))
    return d2i_PKCS8PrivateKey_bio (input, NULL, give_passphrase, passphrase);

  return d2i_AutoPrivateKey (NULL, &der, (long) data->length);
}

SbValue
sb_native_key_read (const SbValue *args)
{
  SbValue passphrase = args[3];

  return sb_crypto_key_value (
      read_key (&args[0], args[1].data, args[2].number != 0 ? &passphrase : NULL));
}

SbValue
sb_native_key_write (const SbValue *args)
{
  int selection = args[1].number != 0 ? EVP_PKEY_KEYPAIR : EVP_PKEY_PUBLIC_KEY;
  const SbValue *cipher = &args[4];
  const SbValue *passphrase = &args[5];
  g_autoptr (OSSL_ENCODER_CTX) encoder =
      OSSL_ENCODER_CTX_new_for_pkey (args[0].handle, selection, args[2].data, args[3].data, NULL);
  g_autoptr (BIO) output = BIO_new (BIO_s_mem ());
  char *bytes;
  long length;

  if (encoder == NULL || output == NULL)
    return sb_crypto_error ();

  if (cipher->length > 0 && (!OSSL_ENCODER_CTX_set_cipher (encoder, cipher->data, NULL) ||
                             !OSSL_ENCODER_CTX_set_passphrase (
                                 encoder, sb_crypto_bytes (passphrase), passphrase->length)))
    return sb_crypto_error ();

  if (!OSSL_ENCODER_to_bio (encoder, output))
    return sb_crypto_error ();

  ERR_clear_error ();
  length = BIO_get_mem_data (output, &bytes);
  return sb_crypto_bytes_value (g_memdup2 (bytes, length), length);
}
