// A small description of kernel metadata, with one of each kind of record.

include "schema/metadata.td"

def Module : Group<ModuleScope>;
def Kernel : Group<KernelScope>;
def Argument : Group<ArgumentScope>;
def Kinds : Enumeration<1>;
def Plain : Enumerator<Kinds, "plain", 0>;
def Secret : Enumerator<Kinds, "secret", 1>;

class Numbered<Group group, int number, ValueType type, dag value = (nothing)> : Key<"key" # number, type, value> {
  let In = group;
  let Number = number;
}
def : Numbered<Module, 1, Array<U8, 2>, (tuple 1, (lookup (version), 4, 1))>;
def : Numbered<Module, 2, Repeated<Text>, (module_strings "formats")>;
let EndNumber = 4 in def : Numbered<Module, 3, Repeated<Kernel>>;
def KernelName : Numbered<Kernel, 5, Text, (kernel_name)>;
let Given = true, Required = true, Since = 5 in def : Numbered<Kernel, 6, U32>;
let EndNumber = 8 in def : Numbered<Kernel, 7, Repeated<Argument>>;
let OnHidden = true in def ArgumentSize : Numbered<Argument, 9, U16, (size)>;
def ArgumentKind : Numbered<Argument, 10, Kinds, (first (when (is_pointer), Secret), Plain)>;
let Word = "const" in def : Numbered<Argument, 11, Flag, (is_read_only)>;
def : HiddenArgument<Argument, 0, 8, (all), [Set<ArgumentKind, (first Secret)>]>;
let Until = 4 in def : HiddenArgument<Argument, 8, 4, (attribute "more"), []>;

let Selects = (is_kernel), HiddenCondition = (all), HiddenAlignment = 8, Section = ".note", NameKey = KernelName,
    SizeKey = ArgumentSize, Columns = [Column<"kind", ArgumentKind>] in {
  def Stream : ByteStream<Module, 0>;
  let Begin = ".begin", End = ".end", NoteOwner = "owner", NoteType = 32 in def Maps : MessagePack<Module>;
}

foreach n = [1, 2] in def Chip # n : Row<"Chip", ["Name", "Codes"]>, Distinct<["Codes"]> { list<int> Codes = [n]; }
