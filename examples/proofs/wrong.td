include "nvptx/nvptx.td"

// One number has no positive counterpart.
def : Combine<(sge (abs i32:$size), 0), (i1 1)>;
