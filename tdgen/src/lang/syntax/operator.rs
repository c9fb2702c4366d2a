//! The bang operators and their spellings.

macro_rules! operators {
    ($($variant:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $($variant,)*
            /// `list[index]`
            Element,
            /// `list[indices]`
            Slice,
            /// `first...last` inside a slice
            Through,
        }

        impl Op {
            pub const NAMES: &[&str] = &[$($name),*];

            pub fn named(name: &str) -> Option<Op> {
                match name {
                    $($name => Some(Op::$variant),)*
                    _ => None,
                }
            }

            /// The spelling without the `!`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Op::$variant => $name,)*
                    Op::Element | Op::Slice => "[]",
                    Op::Through => "...",
                }
            }
        }
    };
}

operators! {
    Add "add", Sub "sub", Mul "mul", Div "div", Log2 "logtwo",
    And "and", Or "or", Xor "xor", Not "not", Shl "shl", Sra "sra", Srl "srl",
    Eq "eq", Ne "ne", Lt "lt", Le "le", Gt "gt", Ge "ge",
    If "if", Cond "cond",
    Cast "cast", IsA "isa", Exists "exists", Instances "instances", Initialized "initialized", Repr "repr",
    StrConcat "strconcat", Interleave "interleave", Substr "substr", Find "find", Subst "subst", Match "match",
    ToLower "tolower", ToUpper "toupper",
    Size "size", Empty "empty", Head "head", Tail "tail", Range "range",
    ListConcat "listconcat", ListSplat "listsplat", ListRemove "listremove", ListFlatten "listflatten",
    Foreach "foreach", Filter "filter", Foldl "foldl",
    Dag "dag", Con "con",
    GetDagOperator "getdagop", SetDagOperator "setdagop", GetDagOperatorName "getdagopname", SetDagOperatorName "setdagopname",
    GetDagArg "getdagarg", SetDagArg "setdagarg", GetDagName "getdagname", SetDagName "setdagname",
}

impl Op {
    /// The operands that name variables, which are bound in the last operand.
    pub fn bound_operands(self) -> std::ops::Range<usize> {
        match self {
            Op::Foreach | Op::Filter => 0..1,
            Op::Foldl => 2..4,
            _ => 0..0,
        }
    }
}
