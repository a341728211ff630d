/* SPDX-License-Identifier: MIT */

#include "network/pinned-address.h"

G_DECLARE_FINAL_TYPE (SbPinnedAddress, sb_pinned_address, SB, PINNED_ADDRESS, GNetworkAddress)
G_DECLARE_FINAL_TYPE (SbPinnedEnumerator, sb_pinned_enumerator, SB, PINNED_ENUMERATOR,
                      GSocketAddressEnumerator)

struct _SbPinnedAddress
{
  GNetworkAddress parent_instance;
  GPtrArray *addresses; /* of GSocketAddress */
};

struct _SbPinnedEnumerator
{
  GSocketAddressEnumerator parent_instance;
  GPtrArray *addresses;
  guint next;
};

G_DEFINE_FINAL_TYPE (SbPinnedEnumerator, sb_pinned_enumerator, G_TYPE_SOCKET_ADDRESS_ENUMERATOR)

static GSocketAddress *
enumerator_next (GSocketAddressEnumerator *enumerator, GCancellable *cancellable, GError **error)
{
  SbPinnedEnumerator *self = SB_PINNED_ENUMERATOR (enumerator);

  return self->next < self->addresses->len ? g_object_ref (self->addresses->pdata[self->next++])
                                           : NULL;
}

static void
enumerator_finalize (GObject *object)
{
  g_ptr_array_unref (SB_PINNED_ENUMERATOR (object)->addresses);
  G_OBJECT_CLASS (sb_pinned_enumerator_parent_class)->finalize (object);
}

static void
sb_pinned_enumerator_class_init (SbPinnedEnumeratorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = enumerator_finalize;
  G_SOCKET_ADDRESS_ENUMERATOR_CLASS (klass)->next = enumerator_next;
}

static void
sb_pinned_enumerator_init (SbPinnedEnumerator *self)
{
}

static GSocketAddressEnumerator *
enumerate (GSocketConnectable *connectable)
{
  SbPinnedEnumerator *enumerator = g_object_new (sb_pinned_enumerator_get_type (), NULL);

  enumerator->addresses = g_ptr_array_ref (SB_PINNED_ADDRESS (connectable)->addresses);
  return G_SOCKET_ADDRESS_ENUMERATOR (enumerator);
}

static void
connectable_init (GSocketConnectableIface *iface)
{
  iface->enumerate = enumerate;
  iface->proxy_enumerate = enumerate;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (SbPinnedAddress, sb_pinned_address, G_TYPE_NETWORK_ADDRESS,
                               G_IMPLEMENT_INTERFACE (G_TYPE_SOCKET_CONNECTABLE, connectable_init))

static void
address_finalize (GObject *object)
{
  g_ptr_array_unref (SB_PINNED_ADDRESS (object)->addresses);
  G_OBJECT_CLASS (sb_pinned_address_parent_class)->finalize (object);
}

static void
sb_pinned_address_class_init (SbPinnedAddressClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = address_finalize;
}

static void
sb_pinned_address_init (SbPinnedAddress *self)
{
}

GSocketConnectable *
sb_pinned_address_new (const char *host, guint16 port, GPtrArray *addresses)
{
  SbPinnedAddress *self =
      g_object_new (sb_pinned_address_get_type (), "hostname", host, "port", port, NULL);

  self->addresses = g_ptr_array_ref (addresses);
  return G_SOCKET_CONNECTABLE (self);
}
