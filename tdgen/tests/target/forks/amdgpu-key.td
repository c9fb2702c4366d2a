// The fewest waves that a kernel asks for on each execution unit.

let In = HsaKernel, Since = 6 in
  def : Key<".min_waves", U32, (item (attribute_numbers "amdgpu-waves-per-eu", 2), 0)>;

// A new hidden argument, which an attribute can rule out.
def HiddenClock : Kind<"hidden_clock">;
def : Hidden<128, 8, HiddenClock, MayUse<"clock">.Test>;
