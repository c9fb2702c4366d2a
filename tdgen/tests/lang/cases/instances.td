// `!instances` sees the defs that are complete by then, whatever was asked before.

class Tool;
class Saw : Tool;
class Sharp : Tool;
class Seen<string pattern> { list<Tool> Tools = !instances<Tool>(pattern); }

def Nothing : Seen<"^saw">;
def saw10 : Saw;
def sw : Saw, Sharp;
def First : Seen<"^saw">;
def saw9 : Saw;
def hacksaw : Saw;
def Second : Seen<"^saw">;
def Anywhere : Seen<"saw">;
def Optional : Seen<"^sa?w">;
def Repeated : Seen<"^sa{0,2}w">;
def Either : Seen<"^sw|hack">;
def Same : Seen<"^saw">;

// A recursion that its arguments end makes the instances in branches that a field rules out as well.
class Depth<int n> {
  bit Wanted = false;
  int Value = !if(Wanted, !if(n, Depth<!sub(n, 1)>.Value, 0), 7);
}
def Shallow : Depth<2>;
