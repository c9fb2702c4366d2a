// Anonymous records are numbered in the order in which they are made, and instances are shared.
class Fib<int n> {
  int Value = !if(!lt(n, 2), n, !add(Fib<!sub(n, 1)>.Value, Fib<!sub(n, 2)>.Value));
}
class Tag { string Name = NAME; }
multiclass Tags { def : Tag; def _x : Tag; }

def Answer { int Value = Fib<3>.Value; bit Shared = !eq(Fib<2>, Fib<!add(1, 1)>); }
foreach i = [0, 1] in def : Tag;
defm : Tags;
