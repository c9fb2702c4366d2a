// Each file here, as a seed for the fuzzer.
include "guarded.td"
foreach n = [1, 2] in def Item # n : Counted<
include "unclosed.td"
}
#ifdef GUARDED
include "guarded.td"
#else
include "endless.td"
include "absent.td"
#endif
