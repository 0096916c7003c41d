/* Stubs that add one to the counter at a fixed offset from a base. The call says which counter, so
 * that neighbouring probes share the constant that holds their base. */
#ifndef BAREPROF_INSTRUMENT_THUMB_ROW_H
#define BAREPROF_INSTRUMENT_THUMB_ROW_H

#include "instrument/thumb/stub.h"

/* They take the base in the first, and change both, ip, lr and the flags. */
enum { ROW_BASE = 3, ROW_SPARE = 2 };

/* How many counters share a base. */
uint32_t row_reach(const struct unit *unit);

/* Calls the guarded stub for the counter `word` words past the base, and returns the name of the
 * unguarded one, which comes with it. */
const char *emit_row_call(struct code *code, enum guard guard, uint32_t word);

#endif
