// Handles of textures, samplers and surfaces: variables and kernel parameters that an annotation gives an opaque type.

// The bits `mask` of a sampler's initializer, from bit `shift` up, pick one of `values`. An empty one sets nothing.
class SamplerField<string name, int shift, int mask, list<string> values>
    : Row<"SamplerField", ["Name", "Shift", "Mask", "Values"]> {
  string Name = name;
  int Shift = shift;
  int Mask = mask;
  list<string> Values = values;
}
foreach axis = 0...2 in
  def : SamplerField<"addr_mode_" # axis, 0, 7, ["wrap", "clamp_to_border", "clamp_to_edge", "wrap", "mirror"]>;
def : SamplerField<"filter_mode", 4, 3, ["nearest", "linear"]>;
def : SamplerField<"force_unnormalized_coords", 3, 1, ["1", ""]>;

multiclass Handle<string annotation, list<string> parameterAnnotations, string directive> {
  def : Row<"Handle", ["Directive", "Annotation", "ParameterAnnotations", "HasFields"]> {
    string Directive = directive;
    string Annotation = annotation;
    list<string> ParameterAnnotations = parameterAnnotations;
    bit HasFields = !eq(annotation, "sampler");
  }
  def : Nvvm<"istypep." # annotation, [i1], [i64], "istypep" # directive # " $d, ${a0:reg}", Pure, [Needs<30, 40>]>;
}
defm : Handle<"texture", ["rdoimage"], ".texref">;
defm : Handle<"sampler", ["sampler"], ".samplerref">;
defm : Handle<"surface", ["wroimage", "rdwrimage"], ".surfref">;

// Where an instruction takes it as an address, the name of its operand stands for it.
let Builtin = true in def handle_of : Operation<[i64], [T], AnyOf<[GlobalPtr, ParamPtr]>>;
def : Instruction<(handle_of $a), "mov.u64 $d, ${a:address}">;
def : NvvmExpand<"texsurf.handle.internal", [i64], [GlobalPtr], (handle_of $a0)>;
