// The runtime metadata stream, version 1.0.

def StreamModule : Group<ModuleScope>;
def StreamKernel : Group<KernelScope>;
def StreamArgument : Group<ArgumentScope>;

class StreamKey<int number, ValueType type, dag value = (nothing)> : Key<NAME, type, value> { let Number = number; }
class StreamGroup<int begin, int end, ValueType type> : StreamKey<begin, Repeated<type>> { let EndNumber = end; }
class Qualifier<int number, string word> : StreamKey<number, Flag, TypeQualifiers> { let Word = word; }

def SourceLanguage : Enumeration<1>;
def OpenCL_C : Enumerator<SourceLanguage, "OpenCL C", 0>;
def HCC : Enumerator<SourceLanguage, "HCC", 1>;
def OpenMP : Enumerator<SourceLanguage, "OpenMP", 2>;
def OpenCL_CPP : Enumerator<SourceLanguage, "OpenCL C++", 3>;

def ScalarType : Enumeration<2>;
class Scalar<string label, int number> : Enumerator<ScalarType, !tolower(label), number> { let Label = label; }
def Struct : Scalar<"Struct", 0>;
def Char : Scalar<"I8", 1>;
def UChar : Scalar<"U8", 2>;
def Short : Scalar<"I16", 3>;
def UShort : Scalar<"U16", 4>;
def Half : Scalar<"F16", 5>;
def Int : Scalar<"I32", 6>;
def UInt : Scalar<"U32", 7>;
def Float : Scalar<"F32", 8>;
def Long : Scalar<"I64", 9>;
def ULong : Scalar<"U64", 10>;
def Double : Scalar<"F64", 11>;

defvar ScalarOfArgument = (first
  (when (starts_with BaseTypeName, "u"), (lookup (scalar), "i8", UChar, "i16", UShort, "i32", UInt, "i64", ULong)),
  (lookup (scalar), "i8", Char, "i16", Short, "i32", Int, "i64", Long, "half", Half, "float", Float, "double", Double),
  // An opaque pointer does not say what it points to.
  (when (one_of (scalar), "ptr"),
        (lookup (stem BaseTypeName), "char", Char, "uchar", UChar, "short", Short, "ushort", UShort, "int", Int,
                "uint", UInt, "long", Long, "ulong", ULong, "half", Half, "float", Float, "double", Double)),
  Struct);

let In = StreamModule in {
  def MDVersion : StreamKey<1, U16, (first 0x0100)>;
  def Language : StreamKey<2, SourceLanguage, (when OpenClVersion, OpenCL_C)>;
  def LanguageVersion : StreamKey<3, U16, (add (mul (item OpenClVersion, 0), 100), (mul (item OpenClVersion, 1), 10))>;
  def PrintfInfo : StreamKey<30, Repeated<Text>, PrintfFormats>;
  def Kernels : StreamGroup<4, 5, StreamKernel>;
}

let In = StreamKernel in {
  def KernelName : StreamKey<6, Text, (kernel_name)>;
  def Args : StreamGroup<7, 8, StreamArgument>;
  def ReqdWorkGroupSize : StreamKey<21, Array<U32, 3>, RequiredGroupSize>;
  def WorkGroupSizeHint : StreamKey<22, Array<U32, 3>, GroupSizeHint>;
  def VecTypeHint : StreamKey<23, Text, (when Hint, (first HintName, "unknown"))>;
  def KernelIndex : StreamKey<24, Reserved>;
  def MinWavesPerSIMD : StreamKey<25, Reserved>;
  def MaxWavesPerSIMD : StreamKey<26, Reserved>;
  def FlatWorkGroupSizeLimits : StreamKey<27, Reserved>;
  def MaxWorkGroupSize : StreamKey<28, Reserved>;
  def NoPartialWorkGroups : StreamKey<29, Reserved>;
}

let In = StreamArgument in {
  let OnHidden = true in {
    def ArgSize : StreamKey<9, U32, (size)>;
    def ArgAlign : StreamKey<10, U32, (alignment)>;
  }
  def ArgTypeName : StreamKey<11, Text, TypeName>;
  def ArgName : StreamKey<12, Text, DeclaredName>;
  def ArgIsConst : Qualifier<17, "const">;
  def ArgIsRestrict : Qualifier<18, "restrict">;
  def ArgIsVolatile : Qualifier<19, "volatile">;
  def ArgIsPipe : Qualifier<20, "pipe">;
  def ArgKind : StreamKey<13, ArgumentKind, KindOfArgument>;
  def ArgValueType : StreamKey<14, ScalarType, ScalarOfArgument>;
  def ArgAccQual : StreamKey<16, Access, AccessQualifier>;
  def ArgAddrQual : StreamKey<15, AddressSpace, (space)>;
  def ArgActualAcc : StreamKey<31, Reserved>;
}

class StreamHidden<int at, Kind kind, Scalar type, dag condition = (all), list<Set> more = []>
    : HiddenArgument<StreamArgument, at, 8, condition,
                     !listconcat([Set<ArgKind, (first kind)>, Set<ArgValueType, (first type)>], more)>;

def : StreamHidden<0, HiddenGlobalOffsetX, Long>;
def : StreamHidden<8, HiddenGlobalOffsetY, Long>;
def : StreamHidden<16, HiddenGlobalOffsetZ, Long>;
def : StreamHidden<24, HiddenPrintfBuffer, Char, HasPrintf, [Set<ArgAddrQual, (first Global)>]>;

def Runtime : ByteStream<StreamModule, 0> {
  // Clang also puts a kernel's metadata on the function that holds its body.
  let Selects = (all (has_metadata "kernel_arg_type"), (not (starts_with (kernel_name), "__clang_ocl_kern_imp_")));
  let Checks = UnusedLists;
  let HiddenCondition = (has_module_metadata "opencl.ocl.version");
  let HiddenAlignment = 8;
  let Section = ".AMDGPU.runtime_metadata";
  let NameKey = KernelName;
  let SizeKey = ArgSize;
  let AlignmentKey = ArgAlign;
  let Columns = [Column<"kind", ArgKind>, Column<"space", ArgAddrQual>, Column<"type", ArgTypeName>,
                 Column<"name", ArgName>];
}
