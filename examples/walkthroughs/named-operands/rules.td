include "nvptx/nvptx.td"

// Stores a vector that will not be read again soon.
def : NamedIntrinsic<"llvm.nvvm.store.streaming", (signature), (signature Vector<4, f32>:$value, GlobalPtr:$to),
                     "st.global.cs.v4.f32 [$to], {$value}", WritesMemory>;
