// Loads and stores of the fragments that `mma` takes.

def MatrixPtr : AnyOf<[GenericPtr, SharedPtr]>;

class LoadMatrix<string form, string type, int registers, Feature feature>
    : Nvvm<"ldmatrix.sync.aligned" # form # type, !listsplat(i32, registers), [MatrixPtr],
           "ldmatrix.sync.aligned" # form # "${a0:space}" # type # " " # ResultVector<registers>.Text # ", [$a0]",
           ReadsTogether, [feature]>;

class StoreMatrix<string form, string type, int registers, Feature feature>
    : Nvvm<"stmatrix.sync.aligned" # form # type, [], !listconcat([MatrixPtr], !listsplat(i32, registers)),
           "stmatrix.sync.aligned" # form # "${a0:space}" # type # " [$a0], " # SourceVector<registers, 1>.Text,
           WritesTogether, [feature]>;

defvar PaddedBytes = [".b8x16.b6x16_p32", ".b8x16.b4x16_p64"];

foreach count = [1, 2, 4] in {
  foreach trans = ["", ".trans"] in {
    def : LoadMatrix<".m8n8.x" # count # trans, ".b16", count, Needs<75, 65>>;
    def : StoreMatrix<".m8n8.x" # count # trans, ".b16", count, Hopper>;
  }
  foreach type = PaddedBytes in
    def : LoadMatrix<".m8n16.x" # count, type, count, BlackwellFamilies>;
  def : StoreMatrix<".m16n8.x" # count # ".trans", ".b8", count, BlackwellFamilies>;
}

foreach count = [1, 2] in
  foreach type = !listconcat([".b8"], PaddedBytes) in
    def : LoadMatrix<".m16n16.x" # count # ".trans", type, !mul(2, count), BlackwellFamilies>;
