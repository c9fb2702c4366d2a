// The absolute difference of two numbers, plus a third.

// `$c` may be a product, which `mad` would take as well.
foreach t = [i32, i64] in
  let Priority = 61 in
    def : Instruction<(add (Sole<sub> (umax t:$a, $b), (umin $a, $b)), $c), "sad.u" # t.Width # " $d, $a, $b, $c">;
