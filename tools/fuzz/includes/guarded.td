#ifndef GUARDED
#define GUARDED
include "guarded.td"
class Counted<int count> { int Count = count; }
#endif
