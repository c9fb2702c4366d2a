// The forms that the families of intrinsics share.

class Nvvm<string name, list<TypeSet> results, list<OperandPattern> operands, string template,
           Effects effect = AnyEffect, list<Condition> when = []>
    : Intrinsic<"llvm.nvvm." # name, results, operands, template, effect, when>;

class NvvmExpand<string name, list<TypeSet> results, list<OperandPattern> operands, dag expansion,
                 Effects effect = Pure, list<Condition> when = []>
    : ExpandIntrinsic<"llvm.nvvm." # name, results, operands, expansion, effect, when>;

// `mnemonic d, a0, a1, ...`
class InOrder<string name, list<TypeSet> results, list<OperandPattern> operands, string mnemonic,
              Effects effect = AnyEffect, list<Condition> when = []>
    : Nvvm<name, results, operands,
           mnemonic # !if(!empty(results), "", " $d" # !if(!empty(operands), "", ","))
                    # !if(!empty(operands), "", " " # Names<"a", !size(operands)>.Text),
           effect, when>;

// A function of `count` values of one type.
class Function<string name, TypeSet t, int count, string mnemonic, list<Condition> when = []>
    : InOrder<name, [t], !listsplat(t, count), mnemonic, Pure, when>;

// An instruction without operands.
class Command<string name, string mnemonic, list<Condition> when = []> : Nvvm<name, [], [], mnemonic, AnyEffect, when>;

// A vector operand of `count` operands or results, from number `first` on.
class Braced<string prefix, int count, int first = 0> { string Text = "{" # Names<prefix, count, first>.Text # "}"; }

// A constant that selects a form of the instruction.
class Is<TypeSet t, int value> : Imm<t, value, value>;
class Switch<bit on> : Is<i1, !if(on, -1, 0)>;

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

// A feature of these processors' `a` variants, which PTX 8.8 gave to their whole families.
class FamilyFeature<list<int> numbers, int version = 86> : Either<[
  OnlyOn<!foreach(number, numbers, !cast<Processor>("sm_" # number # "a")), version>,
  InFamily<numbers, 88>,
]>;
def TensorMemory : FamilyFeature<[100, 101, 110]>;
def AnyBlackwellFamily : FamilyFeature<[100, 101, 110, 120]>;
