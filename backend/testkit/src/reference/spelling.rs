//! How an operation is written in the IR.

use super::Type;

pub struct Spelling {
    /// What follows `%result = `.
    pub instruction: String,
    /// The line that declares an intrinsic.
    pub declaration: Option<String>,
}

/// Writes an operation of [`evaluate`](super::evaluate) on operands that are each a type and a name or literal.
pub fn spell(name: &str, flags: &[&str], operands: &[(&Type, String)], result: &Type) -> Spelling {
    let flags: String = flags.iter().map(|flag| format!(" {flag}")).collect();
    let (opcode, predicate) = name.split_at(name.find(' ').unwrap_or(name.len()));
    let typed_count = match opcode {
        "insertvalue" => 2,
        "select" | "extractelement" | "insertelement" | "shufflevector" => operands.len(),
        _ if name.starts_with("llvm.") => operands.len(),
        _ => 1,
    };
    let written = operands
        .iter()
        .enumerate()
        .map(|(index, (ty, text))| if index < typed_count { format!("{ty} {text}") } else { text.clone() });
    let list = written.collect::<Vec<_>>().join(", ");
    if name.starts_with("llvm.") {
        let types: Vec<&Type> = operands.iter().map(|&(ty, _)| ty).collect();
        let suffix: String = overloads(name, &types, result).iter().map(|ty| format!(".{}", ty.mangled())).collect();
        let parameters = types.iter().map(|ty| ty.to_string()).collect::<Vec<_>>().join(", ");
        return Spelling {
            instruction: format!("call{flags} {result} @{name}{suffix}({list})"),
            declaration: Some(format!("declare {result} @{name}{suffix}({parameters})")),
        };
    }
    let is_cast = operands.len() == 1 && !["fneg", "freeze"].contains(&opcode);
    let target = if is_cast { format!(" to {result}") } else { String::new() };
    Spelling { instruction: format!("{opcode}{flags}{predicate} {list}{target}"), declaration: None }
}

/// The types that an intrinsic's full name ends with.
fn overloads<'t>(name: &str, operands: &[&'t Type], result: &'t Type) -> Vec<&'t Type> {
    match &name["llvm.".len()..] {
        "scmp" | "ucmp" | "fptosi.sat" | "fptoui.sat" | "lround" | "llround" | "lrint" | "llrint" => {
            vec![result, operands[0]]
        }
        "ldexp" | "powi" | "ptrmask" => operands.to_vec(),
        "vector.reduce.fadd" | "vector.reduce.fmul" => vec![operands[1]],
        "stepvector" | "convert.from.fp16" => vec![result],
        _ if name.starts_with("llvm.nvvm.") => Vec::new(),
        _ => vec![operands[0]],
    }
}
