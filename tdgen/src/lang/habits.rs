//! Advice for those who know LLVM's target files, where one of its names is unknown in a file of rules.

/// A class that only a file of rules has, so that other `.td` files get no such advice.
pub const RULES_CLASS: &str = "PatternRule";

pub const BARE_NAME: &str = "a name can stand only in a dag; `(seq $a)` is the dag for just `$a`";

pub fn advice(name: &str) -> Option<&'static str> {
    Some(match name {
        "set" | "outs" | "ins" => {
            "a pattern is just the operation, as in `(add i32:$a, $b)`, and the template calls its result `$d`"
        }
        "Predicates" | "Requires" | "Predicate" => {
            "conditions go in the rule's last argument or its `When`, as in `[Needs<90, 78>]`"
        }
        "Pat" | "Pattern" => "use `Combine` to rewrite a pattern, `Expand` to lower one, or `Instruction` to print one",
        "AddedComplexity" => "use `Priority`, which a `Combine` does not need",
        "imm" | "timm" | "fpimm" | "ImmLeaf" => "a constant is `Imm<i32>:$c`, or with bounds `Imm<i32, 0, 31>:$c`",
        "srl" | "sra" | "setcc" | "mulhu" | "mulhs" => {
            "operations have the names of LLVM IR, such as `lshr`, `ashr` and `ult`; see generic/integer.td"
        }
        _ => return None,
    })
}
