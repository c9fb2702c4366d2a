// Kernel metadata: wire formats, their keys, and where in a module each value comes from.

include "schema/extension.td"
include "schema/rows.td"
include "schema/metadata_values.td"

// ---- Types of values ----

class ValueType;
// The key is there or not. It is there if its value is true.
def Flag : ValueType;
def Boolean : ValueType;
def Text : ValueType;
// The number is taken, but nothing is written under it.
def Reserved : ValueType;

class Unsigned<int bytes> : ValueType { int Bytes = bytes; }
def U8 : Unsigned<1>;
def U16 : Unsigned<2>;
def U32 : Unsigned<4>;

class Array<ValueType element, int count> : ValueType {
  ValueType Element = element;
  int Count = count;
}
// Any number. A byte stream writes the key before each.
class Repeated<ValueType element> : ValueType { ValueType Element = element; }
// The keys whose `In` is this group, in the order of definition.
class Group<Scope scope> : ValueType { Scope For = scope; }

class Enumeration<int bytes> : ValueType { int Bytes = bytes; }
// MessagePack holds `name`. A byte stream holds `number`, which is shown as `Label`.
class Enumerator<Enumeration of, string name, int number> {
  Enumeration Of = of;
  string Name = name;
  int Number = number;
  string Label = NAME;
}

// ---- Keys ----

// The code object versions that have it.
class Versioned {
  int Since = 0;
  int Until = 255;
}

// The key is left out where `value` has none.
class Key<string name, ValueType type, dag value = (nothing)> : Versioned {
  Group In = ?;
  string Name = name;
  ValueType Type = type;
  dag Value = value;
  // In a byte stream: the byte before the value, and for a group the byte after it.
  int Number = ?;
  int EndNumber = ?;
  // Neighbouring flags that have a word are written in the order of their words in `Value`.
  string Word = "";
  // `Value` serves hidden arguments too.
  bit OnHidden = false;
  // The user can give it, per kernel.
  bit Given = false;
  // An object cannot do without it.
  bit Required = false;
}

class Set<Key key, dag value> {
  Key Target = key;
  dag Value = value;
}

// `offset` counts from the start of the hidden arguments. The size is also the alignment.
class HiddenArgument<Group arguments, int offset, int size, dag condition, list<Set> values> : Versioned {
  Group In = arguments;
  int Offset = offset;
  int Size = size;
  dag Condition = condition;
  list<Set> Values = values;
}

// ---- Formats ----

// A column of `--show-metadata=table`.
class Column<string title, Key key> {
  string Title = title;
  Key Shows = key;
}

class Format<Group root> {
  Group Root = root;
  // Which of the defined functions it describes.
  dag Selects;
  // Worked out for each argument only to find malformed IR.
  dag Checks = (nothing);
  // Whether a list with fewer entries than the kernel has arguments gets a warning rather than an error.
  bit ToleratesShortLists = false;
  // Whether a kernel has any hidden arguments, and the alignment of their start.
  dag HiddenCondition;
  int HiddenAlignment;
  // The size of the block that the runtime fills, if that is fixed.
  int MostHiddenBytes = ?;
  string Section;
  int SectionAlignment = 1;
  Key NameKey;
  // Where there is no offset, it follows from the sizes and alignments.
  Key OffsetKey = ?;
  Key SizeKey;
  Key AlignmentKey = ?;
  list<Column> Columns;
}

// Numbered keys, each followed by its value.
class ByteStream<Group root, int padding> : Format<root> { int Padding = padding; }

// Maps with named keys: YAML between two directives in assembly, and an ELF note in an object.
class MessagePack<Group root> : Format<root> {
  string Begin;
  string End;
  string NoteOwner;
  int NoteType;
}

// No two rows of a table have the same value, or list element, in one of these fields.
class Distinct<list<string> fields> { list<string> DistinctFields = fields; }
