/* SPDX-License-Identifier: MIT */

#include "worker/crypto/support.h"

#include <openssl/err.h>

/* About what an RSA key holds once it has been used. */
#define KEY_BYTES 8192

static void
clear_param (gpointer param)
{
  OPENSSL_free (((OSSL_PARAM *) param)->data);
}

OSSL_PARAM *
sb_crypto_parse_params (const char *text, const OSSL_PARAM *known)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  g_autoptr (GArray) params = g_array_sized_new (TRUE, TRUE, sizeof (OSSL_PARAM), 8);

  g_array_set_clear_func (params, clear_param);

  for (char **line = lines; *line != NULL; line++)
    {
      g_auto (GStrv) pair = g_strsplit (*line, "=", 2);
      OSSL_PARAM param;

      if (g_strv_length (pair) != 2 ||
          !OSSL_PARAM_allocate_from_text (&param, known, pair[0], pair[1], strlen (pair[1]), NULL))
        {
          ERR_raise (ERR_LIB_CRYPTO, ERR_R_PASSED_INVALID_ARGUMENT);
          return NULL;
        }
      g_array_append_val (params, param);
    }

  return OSSL_PARAM_dup ((OSSL_PARAM *) params->data);
}

SbValue
sb_crypto_error (void)
{
  unsigned long code = ERR_get_error ();
  char message[256];

  ERR_error_string_n (code != 0 ? code : ERR_PACK (ERR_LIB_EVP, 0, ERR_R_OPERATION_FAIL), message,
                      sizeof message);
  ERR_clear_error ();
  return sb_value_error (g_strdup (message));
}

SbValue
sb_crypto_key_value (EVP_PKEY *key)
{
  if (key == NULL)
    return sb_crypto_error ();

  /* Decoders leave behind the errors of the formats that they tried first. */
  ERR_clear_error ();
  return sb_value_handle (key, (GDestroyNotify) EVP_PKEY_free, KEY_BYTES);
}
