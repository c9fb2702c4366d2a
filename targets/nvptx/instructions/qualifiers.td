// Qualifiers that depend on an instruction's traits.

def : Qualifier<"ftz", [Case<[flush_subnormals], ".ftz">]>;

// Without a rounding qualifier, ptxas may fuse a multiplication and an addition.
def : Qualifier<"rn", [Case<[Without<contract>], ".rn">]>;

// A wider scope stands in for one that the processor lacks.
class ScopeQualifier<string name, list<Condition> when, list<Case> exceptions = []> : Qualifier<name, exceptions # [
  Case<!listconcat(when, [Among<[thread_scope, block_scope]>]), ".cta">,
  Case<!listconcat(when, [cluster_scope, Hopper]), ".cluster">,
  Case<!listconcat(when, [Among<[cluster_scope, device_scope]>]), ".gpu">,
  Case<when, ".sys">,
]>;

def : ScopeQualifier<"scope", [ScopedAtomics]>;
def : ScopeQualifier<"access_scope", [Atomic, MemoryModel], [Case<[relaxed, volatile], "">]>;

def : Qualifier<"order", [
  Case<[acquire, MemoryModel], ".acquire">,
  Case<[release, MemoryModel], ".release">,
  Case<[acq_rel, MemoryModel], ".acq_rel">,
  Case<[MemoryModel], ".relaxed">,
]>;

// `.volatile` is as strong as `.relaxed.sys`, and also keeps ptxas from merging accesses.
class AccessQualifier<string name, Choice strong> : Qualifier<name, [
  Case<[relaxed, volatile], ".volatile">,
  Case<[Among<[strong, acq_rel]>, MemoryModel], "." # strong>,
  Case<[Atomic, MemoryModel], ".relaxed">,
  Case<[Atomic], ".volatile">,
  Case<[volatile], ".volatile">,
]>;
def : AccessQualifier<"load_order", acquire>;
def : AccessQualifier<"store_order", release>;

class Unary<Operation op, TypeSet t, string mnemonic, list<Condition> when = []>
    : Instruction<(op t:$a), mnemonic # " $d, $a", when>;
class Binary<Operation op, TypeSet t, string mnemonic, list<Condition> when = []>
    : Instruction<(op t:$a, $b), mnemonic # " $d, $a, $b", when>;
class Ternary<Operation op, TypeSet t, string mnemonic, list<Condition> when = []>
    : Instruction<(op t:$a, $b, $c), mnemonic # " $d, $a, $b, $c", when>;
