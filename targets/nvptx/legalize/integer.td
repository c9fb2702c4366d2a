// Integer arithmetic that has no instruction.

def : Widen<WidenableIntOps, WidenedInts>;
def : Widen<!listremove(WidenableIntOps, Bitwise), i1, i32>;
def : Widen<!listconcat(WidenableIntOps, [select]), i16, i32>;

def : Expand<(add i1:$a, $b), (xor $a, $b)>;
def : Expand<(sub i1:$a, $b), (xor $a, $b)>;
def : Expand<(ne i1:$a, $b), (xor $a, $b)>;
def : Expand<(eq i1:$a, $b), (xor (xor $a, $b), -1)>;
