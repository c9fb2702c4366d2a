// NVIDIA's PTX.

include "generic/generic.td"

include "nvptx/processors.td"
include "nvptx/spaces.td"
include "nvptx/registers.td"
include "nvptx/declarations.td"
include "nvptx/assembly.td"

include "nvptx/instructions/qualifiers.td"
include "nvptx/instructions/integer.td"
include "nvptx/instructions/logic.td"
include "nvptx/instructions/float.td"
include "nvptx/instructions/compare.td"
include "nvptx/instructions/convert.td"
include "nvptx/instructions/memory.td"
include "nvptx/instructions/atomic.td"
include "nvptx/instructions/control.td"
include "nvptx/meanings.td"

include "generic/rules.td"

include "nvptx/legalize/vectors.td"
include "nvptx/legalize/resize.td"
include "nvptx/legalize/integer.td"
include "nvptx/legalize/divide.td"
include "nvptx/legalize/bits.td"
include "nvptx/legalize/wide.td"
include "nvptx/legalize/float.td"
include "nvptx/legalize/float_pairs.td"
include "nvptx/legalize/quad.td"
include "nvptx/legalize/convert.td"
include "nvptx/legalize/memory.td"
include "nvptx/legalize/atomic.td"

include "nvptx/combines/shifts.td"
include "nvptx/combines/conversions.td"

include "nvptx/intrinsics/intrinsics.td"
