//! What each instruction means. Decoding consumes every modifier and operand, or fails.

mod compare;
mod control;
mod decoder;
mod floating;
mod integer;
mod movement;

use decoder::{Decoder, Pool};
use rustc_hash::FxHashMap;

use super::code::{Action, Code, INSTRUCTION_BYTES, Instruction};
use super::tools::Line;
use crate::error::{Error, ErrorKind, Result, invalid};
use crate::modifiers::Modifiers;

/// Opcodes that have a twin for uniform registers, whose name is `U` and theirs.
const WITH_UNIFORM_TWIN: &[&str] = &[
    "BMSK", "BREV", "FLO", "IADD3", "IMAD", "ISETP", "LDC", "LEA", "LOP3", "MOV", "P2UR", "PLOP3", "POPC", "PRMT",
    "R2UP", "SEL", "SGXT", "SHF", "F2FP",
];

/// `labels` has the byte offset of each function in the kernel's text.
pub fn decode(lines: &[Line], text: &[u8], labels: &FxHashMap<&str, u64>) -> Result<Code> {
    let encodings = text.as_chunks::<{ INSTRUCTION_BYTES as usize }>().0;
    if encodings.len() != lines.len() {
        invalid!("nvdisasm lists {} of a kernel's {} instructions", lines.len(), encodings.len());
    }
    let mut pool = Pool::default();
    for ((line, &encoding), offset) in lines.iter().zip(encodings).zip((0..).step_by(INSTRUCTION_BYTES as usize)) {
        let encoded_literal = (u128::from_le_bytes(encoding) >> 32) as u32;
        let instruction = decode_line(line, encoded_literal, offset, labels, &mut pool).map_err(|error| {
            let message = format!("`{} {}` at {offset:#x}: {}", line.mnemonic, line.operands, error.message);
            Error::new(ErrorKind::UnknownInstruction(line.mnemonic.clone()), message)
        })?;
        pool.code.instructions.push(instruction);
    }
    Ok(pool.code)
}

fn decode_line(
    line: &Line,
    encoded_literal: u32,
    offset: u64,
    labels: &FxHashMap<&str, u64>,
    pool: &mut Pool,
) -> Result<Instruction> {
    let guard = line.guard.split([' ', ',']).find_map(|word| word.strip_prefix('@'));
    let guard = guard.map(|guard| decoder::predicate(guard.trim_end_matches("PR"))).transpose()?;
    let operands = line.operands.replace(".reuse", "");
    let operands: Vec<&str> = operands.split(',').map(str::trim).filter(|operand| !operand.is_empty()).collect();
    let mut names = line.mnemonic.split('.');
    let opcode = names.next().unwrap_or_default();
    let mut decoder = Decoder {
        opcode: opcode.strip_prefix('U').filter(|twin| WITH_UNIFORM_TWIN.contains(twin)).unwrap_or(opcode),
        modifiers: names.collect(),
        operands: &operands,
        encoded_literal,
        next_offset: offset + INSTRUCTION_BYTES,
        labels,
        pool,
    };
    let action = dispatch(&mut decoder)?;
    decoder.check_all_taken()?;
    match decoder.operands.first() {
        Some(operand) => Err(decoder::unknown(operand)),
        None => Ok(Instruction { guard, action, mnemonic: line.mnemonic.as_str().into() }),
    }
}

fn dispatch(d: &mut Decoder) -> Result<Action> {
    match d.opcode {
        "IADD3" => integer::add_three(d),
        "VIADD" => integer::add(d),
        "IMAD" => integer::multiply_add(d),
        "LEA" => integer::shift_add(d),
        "VIMNMX" | "VIMNMX3" | "VIADDMNMX" => integer::extremum(d),
        "IABS" | "POPC" | "BREV" | "FLO" => integer::unary(d),
        "VABSDIFF" => integer::distance(d),
        "IDP" => integer::dot_product(d),
        "LOP3" => integer::logic(d),
        "SHF" => integer::funnel_shift(d),
        "SGXT" | "BMSK" => integer::low_bits(d),
        "I2I" | "I2IP" => integer::saturate(d),
        "PRMT" => integer::permute(d),

        "FADD" | "FMUL" | "FFMA" | "DADD" | "DMUL" | "DFMA" => floating::arithmetic(d),
        "HADD2" | "HMUL2" | "HFMA2" => floating::half_arithmetic(d),
        "FMNMX" | "HMNMX2" | "VHMNMX" => floating::extremum(d),
        "MUFU" => floating::approximation(d),
        "FCHK" => floating::check_division(d),
        "F2F" | "FRND" => floating::between_floats(d),
        "F2FP" => floating::pack(d),
        "F2I" => floating::to_integer(d),
        "I2F" | "I2FP" => floating::from_integer(d),

        "ISETP" => compare::integers(d),
        "FSETP" | "FSET" | "DSETP" => compare::floats(d),
        "HSETP2" | "HSET2" => compare::halves(d),
        "SEL" | "FSEL" => compare::select(d),
        "PLOP3" => compare::logic(d),
        "P2R" | "P2UR" => compare::save_predicates(d),
        "R2P" | "R2UP" => compare::restore_predicates(d),

        "MOV" | "BMOV" => movement::mov(d),
        "S2R" | "S2UR" | "CS2R" => movement::special_register(d),
        "LDC" => movement::load_constant(d),
        "LD" | "LDG" | "LDS" | "LDL" => movement::load(d),
        "ST" | "STG" | "STS" | "STL" => movement::store(d),
        "LDGSTS" => movement::copy(d),
        "ATOM" | "ATOMG" | "ATOMS" | "RED" | "REDG" => movement::atomic(d),
        "QSPC" => movement::test_space(d),
        // Memory is sequentially consistent here, and each instruction ends before the next starts.
        "NOP" | "MEMBAR" | "FENCE" | "ERRBAR" | "CGAERRBAR" | "CCTL" | "DEPBAR" | "LDGDEPBAR" | "ENDCOLLECTIVE" => {
            (d.modifiers, d.operands) = (Vec::new(), &[]);
            Ok(Action::Nothing)
        }

        "BRA" | "BRX" | "BRXU" => control::branch(d),
        "CALL" | "RET" | "LEPC" => control::call(d),
        "EXIT" | "BPT" | "YIELD" | "NANOSLEEP" => control::stop(d),
        "BSSY" | "BSYNC" | "BREAK" | "WARPSYNC" => control::converge(d),
        "BAR" | "B2R" => control::barrier(d),
        "SHFL" | "VOTE" | "VOTEU" | "MATCH" | "REDUX" | "ELECT" | "R2UR" => control::exchange(d),
        _ => invalid!("the interpreter lacks this instruction"),
    }
}
