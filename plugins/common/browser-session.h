/* SPDX-License-Identifier: MIT */

/* What is stored of a browser, for persistSession or as a login. It is a JSON array of items:
 *
 *   a cookie                                as Chromium's protocol lists it, with a domain
 *   {origin, key, value}                    of localStorage
 *   {origin, database, value}               the version, stores and indexes of an IndexedDB
 *   {origin, database, store, key, value}   one of its records
 *   {key: "userAgent", value}               that of the browser in which the user signed in
 *
 * Each value is a string. browser/js/page/read-storage.js writes those of IndexedDB. */

#pragma once

#include "base/json.h"

/* Whether a request to one of @hosts, which are patterns, would have the cookie, or the page there
 * the storage. */
gboolean sb_item_is_for (SbJson item, const char *const *hosts);
gboolean sb_origin_is_among (const char *origin, const char *const *hosts);
