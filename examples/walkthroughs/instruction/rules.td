include "nvptx/nvptx.td"

// The absolute difference of two numbers, plus a third.
foreach t = [i32, i64] in
  def : Instruction<(add (Sole<sub> (umax t:$a, $b), (umin $a, $b)), $c), "sad.u" # t.Width # " $d, $a, $b, $c">;
