/* SPDX-License-Identifier: MIT */

/* Only classifies addresses. Nothing is sent to any of them. */

#include "network/address.h"

static void
check (const char *list, gboolean expected)
{
  g_auto (GStrv) texts = g_strsplit (list, " ", -1);

  for (char **text = texts; *text != NULL; text++)
    {
      g_autoptr (GInetAddress) address = g_inet_address_new_from_string (*text);

      if (sb_address_is_public (address) != expected)
        g_test_fail_printf ("%s is taken to be %s", *text, expected ? "private" : "public");
    }
}

static void
test_private (void)
{
  check (
      "0.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1 169.254.0.1 172.16.0.0 172.31.255.255 "
      "192.168.0.1 198.19.0.1 224.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 64:ff9b::10.0.0.1 "
      "64:ff9b:1::1 2002:7f00:1:: 2001::1 2001:db8::1 fc00::1 fd00::1 fe80::1 fec0::1 ff02::1",
      FALSE);
}

static void
test_public (void)
{
  check (
      "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255 "
      "::ffff:11.0.0.1 64:ff9b::11.0.0.1 2002:b00:1:: 2001:200::1 2a00::1",
      TRUE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/address/private", test_private);
  g_test_add_func ("/address/public", test_public);
  return g_test_run ();
}
