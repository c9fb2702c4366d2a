// Address spaces, and the two ways in which IR has numbered them.

def AddressSpace : Enumeration<1>;
def Private : Enumerator<AddressSpace, "private", 0>;
def Global : Enumerator<AddressSpace, "global", 1>;
def Constant : Enumerator<AddressSpace, "constant", 2>;
def Local : Enumerator<AddressSpace, "local", 3>;
def Generic : Enumerator<AddressSpace, "generic", 4>;
def Region : Enumerator<AddressSpace, "region", 5>;

// IR is of the first dialect whose `mark` is empty or a part of its data layout. `spaces` are by their number in IR.
class Dialect<string mark, list<Enumerator> spaces, string spaceLayout> : Row<"Dialect", ["Mark", "Spaces", "Layout"]> {
  string Mark = mark;
  list<string> Spaces = !foreach(each, spaces, each.Name);
  string Layout = "e-" # spaceLayout # "-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256";
}
def : Dialect<"A5", [Generic, Global, Region, Local, Constant, Private],
              "p:64:64-p2:32:32-p3:32:32-p5:32:32-p6:32:32-p7:160:256-p8:128:128-p9:192:256-A5-G1">;
def : Dialect<"", [Private, Global, Constant, Local, Generic, Region], "p:32:32-p1:64:64-p2:64:64-p4:64:64">;

// A kernel takes such a pointer as a struct: a pointer to its buffer's resource, and an offset.
def : Row<"FatPointer", ["Space", "ResourceSpace", "OffsetBits"]> {
  int Space = 7;
  int ResourceSpace = 8;
  int OffsetBits = 32;
}
