// Operations that shape programs, and the instructions that the printer builds them from.

class Structure<Effects effect = Pure> : Operation<[], []> {
  let Kind = Structural;
  let Effect = effect;
}

// Values that stand in no block.
foreach name = ["constant", "wide_constant", "zero", "undefined", "symbol", "text", "block_label",
                "result", "placeholder", "replaced", "stack_slot", "parameter"] in
  def name : Structure;

foreach name = ["argument", "parts", "bitcast", "extract_value", "insert_value", "select_aggregate",
                "extract_lane", "insert_lane", "shuffle"] in
  def name : Structure;
def phi : Structure;
// Combines can match it, on any type but an aggregate.
let Kind = Structural, Builtin = true in def freeze : Operation<[T], [T], AnyValue>;
// Accesses of adjacent values.
def load_group : Structure<ReadsMemory>;
def store_group : Structure<WritesMemory>;
foreach name = ["call", "routine_call", "inline_asm", "refused", "directive"] in
  def name : Structure<AnyEffect>;
foreach name = ["va_start", "va_copy"] in
  let Spelling = "llvm." # name in def name : Structure;
foreach name = ["start", "end"] in
  let Spelling = "llvm.lifetime." # name in def lifetime_ # name : Structure<Unrepeatable>;
let Spelling = "llvm.assume" in def assume : Structure<Unrepeatable>;
// Says where a variable of the source is from here on, or marks a label.
def debug_record : Structure<Unrepeatable>;
let Spelling = "llvm.objectsize" in def object_size : Structure;
let Spelling = "llvm.nvvm.reflect" in def reflect : Structure;
foreach name = ["br", "br_if", "switch", "ret", "unreachable"] in
  def name : Structure<Unrepeatable>;

let Builtin = true in def select_lanes : Operation<[T], [Bools, T, T], WithVectors<AnyLane>>;
let Spelling = "llvm.stepvector" in def step_vector : Operation<[T], [], Vectors<AnyInt>>;

let Effect = AnyEffect in {
  let Spelling = "llvm.trap" in def trap : Operation<[], []>;
  let Spelling = "llvm.debugtrap" in def debug_trap : Operation<[], []>;
}
let Effect = Unrepeatable in {
  let Spelling = "llvm.readcyclecounter" in def read_cycles : Operation<[i64], []>;
  let Spelling = "llvm.readsteadycounter" in def read_time : Operation<[i64], []>;
}

foreach name = ["donothing", "sideeffect", "prefetch", "va_end", "fake.use", "pseudoprobe",
                "invariant.start", "invariant.end", "is.constant", "codeview.annotation",
                "dbg.value", "dbg.declare", "dbg.assign", "dbg.label", "dbg.addr", "experimental.noalias.scope.decl",
                "expect", "expect.with.probability", "annotation", "ptr.annotation", "var.annotation", "ssa.copy",
                "launder.invariant.group", "strip.invariant.group", "threadlocal.address",
                "allow.runtime.check", "allow.ubsan.check", "experimental.widenable.condition",
                "experimental.convergence.entry", "experimental.convergence.anchor", "experimental.convergence.loop",
                // There is no frame to look at, nothing unwinds, and nothing traces.
                "returnaddress", "frameaddress", "get.dynamic.area.offset", "eh.dwarf.cfa", "eh.typeid.for",
                "eh.unwind.init", "eh.sjlj.callsite", "eh.sjlj.functioncontext", "seh.scope.begin", "seh.scope.end",
                "seh.try.begin", "seh.try.end", "xray.customevent", "xray.typedevent",
                // Only a linker's optimizer asks these, and they hold.
                "type.test", "public.type.test"] in
  let Kind = Hint, Spelling = "llvm." # name in def : Operation<[], []>;

def copy : Printed<[T], [T], InRegisters>;
let Effect = AnyEffect in {
  def jump : Printed<[], [label]>;
  def jump_if : Printed<[], [i1, label]>;
  def jump_unless : Printed<[], [i1, label]>;
  def return : Printed<[], []>;
  def end_thread : Printed<[], []>;
  let Builtin = true in {
    // The result list, the callee and the argument list; and then a prototype.
    def call_direct : Operation<[], [label, label, label]>;
    def call_indirect : Operation<[], [label, T, label, label], AnyPointer>;
  }
}

// To the label at an index in a list. Without it, a switch is a tree of comparisons.
let Kind = Optional, Builtin = true, Effect = AnyEffect in def jump_table : Operation<[], [i32, label]>;

// Asks how values of type `T` are held.
let Builtin = true in def value : Operation<[], [T], AnyOf<[AnyValue, InRegisters]>>;

let TIn = AnyValue in {
  def variable : Declaration;
  def kernel_parameter : Declaration;
  def function_parameter : Declaration;
}
