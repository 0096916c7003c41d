/* The layout of a function's record, shared by its writer and its reader.
 *
 * A record is a version byte, its whole length, the function's fields and then seven counted lists.
 * Addresses and lengths are 4 bytes, little-endian; other numbers are ULEB128, with META_NONE
 * stored as 0 and the rest plus one where a field may hold it; strings end in a zero. */
#ifndef BAREPROF_META_FORMAT_H
#define BAREPROF_META_FORMAT_H

/* Version 1 is read in the same way. Only version 2 leaves joins in cover mode to be inferred. */
enum { META_VERSION = 2 };

enum meta_flag { META_ENTRY_ONLY = 1, META_INEXACT = 2 };

#endif
