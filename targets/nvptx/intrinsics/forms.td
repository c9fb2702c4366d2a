// The forms that the families of intrinsics share.

class Nvvm<string name, list<TypeSet> results, list<OperandPattern> operands, string template,
           Effects effect = AnyEffect, list<Condition> when = []>
    : Intrinsic<"llvm.nvvm." # name, results, operands, template, effect, when>;

class NvvmExpand<string name, list<TypeSet> results, list<OperandPattern> operands, dag expansion,
                 Effects effect = Pure, list<Condition> when = []>
    : ExpandIntrinsic<"llvm.nvvm." # name, results, operands, expansion, effect, when>;

// `count` operands from number `first` on, for places that take no constant.
class Sources<int count, int first = 0> {
  string Text = !interleave(!foreach(n, !range(first, !add(first, count)), "${a" # n # ":reg}"), ", ");
}
class SourceVector<int count, int first = 0> { string Text = "{" # Sources<count, first>.Text # "}"; }
class ResultVector<int count> { string Text = "{" # Names<"d", count>.Text # "}"; }

// `mnemonic d, a0, a1, ...`. llvm-tblgen leaves `Names` and `Sources` unresolved on the size of a list that holds
// a loop's variable, so this and the next forms spell their operands out.
class InOrder<string name, list<TypeSet> results, list<OperandPattern> operands, string mnemonic,
              Effects effect = AnyEffect, list<Condition> when = []>
    : Nvvm<name, results, operands,
           mnemonic # !if(!empty(results), "", " $d" # !if(!empty(operands), "", ","))
                    # !if(!empty(operands), "", " " # !interleave(!foreach(n, !range(operands), "$a" # n), ", ")),
           effect, when>;

// A function of `count` values of one type.
class Function<string name, TypeSet t, int count, string mnemonic, list<Condition> when = []>
    : InOrder<name, [t], !listsplat(t, count), mnemonic, Pure, when> { let Arithmetic = true; }

// A function that takes no constants.
class OnRegisters<string name, TypeSet result, list<OperandPattern> operands, string mnemonic, list<Condition> when>
    : Nvvm<name, [result], operands,
           mnemonic # " $d, " # !interleave(!foreach(n, !range(operands), "${a" # n # ":reg}"), ", "), Pure, when> {
  let Arithmetic = true;
}

// An instruction without operands.
class Command<string name, string mnemonic, list<Condition> when = []> : Nvvm<name, [], [], mnemonic, AnyEffect, when>;

// A constant that selects a form of the instruction.
class Is<TypeSet t, int value> : Imm<t, value, value>;
class Switch<bit on> : Is<i1, !if(on, -1, 0)>;

// How many blocks work together.
defvar CtaGroup = Imm<i32, 1, 2>;

// Before it had a space of its own, a pointer into the cluster's shared memory was a shared pointer.
def AnySharedPtr : AnyOf<[ClusterPtr, SharedPtr]>;

// Accesses that the threads of a warp make together.
let Writes = false in def ReadsTogether : Effects;
let Reads = false in def WritesTogether : Effects;

defvar Roundings = [".rn", ".rz", ".rm", ".rp"];
defvar MaybeFtz = ["", ".ftz"];
defvar MaybeSat = ["", ".sat"];
defvar MaybeRelu = ["", ".relu"];
defvar MaybeSatfinite = ["", ".satfinite"];

def Volta : Needs<70, 60>;
def HopperAsync : Needs<90, 80>;
def Blackwell : Needs<100, 86>;
def BlackwellFamilies : InFamily<[100, 110, 120], 86>;
def TensorMemory : InFamily<[100, 110], 86>;
