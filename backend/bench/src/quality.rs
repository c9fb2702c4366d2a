//! What `ptxas -O3` makes of each compiler's PTX, kernel by kernel, in static counts.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection};
use testkit::corpus::{Run, geometric_mean};
use testkit::process::Tool;

use crate::{Comparison, Result, cost};

const INSTRUCTION_BYTES: usize = 16;
/// The low 12 bits of the `NOP` that pads a kernel.
const NOP: u16 = 0x918;
/// How many runs the time of ptxas is the best of.
const ROUNDS: u32 = 3;

/// A kernel, with the functions that it calls.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Size {
    instructions: u64,
    registers: u64,
    stack_bytes: u64,
    spilled_bytes: u64,
}

struct Assembled {
    kernels: BTreeMap<String, Size>,
    milliseconds: f64,
}

/// Ours and llc's.
struct Compared {
    file: String,
    kernels: Vec<[Size; 2]>,
    time_ratio: f64,
}

pub fn run(comparison: &Comparison) -> Result<bool> {
    let scratch = tempfile::tempdir()?;
    println!("{:48}{:>14}{:>14}{:>14}{:>14}  ours/llc", "ours, llc", "instructions", "registers", "stack", "spills");
    let (files, is_complete) = comparison.each_input(|run| compare(comparison, run, scratch.path()))?;
    let kernels = || files.iter().flat_map(|file| file.kernels.iter().map(|sizes| (&file.file, sizes)));
    let mean = |count: fn(&Size) -> u64| geometric_mean(kernels().map(|(_, sizes)| ratio(sizes, count)));
    let ratios = kernels().map(|(file, sizes)| (ratio(sizes, |size| size.instructions), file));
    let (worst, file) = ratios.max_by(|a, b| a.0.total_cmp(&b.0)).ok_or("the inputs have no kernels")?;
    let deeper = kernels().filter(|(_, [a, b])| a.stack_bytes > b.stack_bytes || a.spilled_bytes > b.spilled_bytes);
    println!(
        "{} kernels, ours/llc: instructions {:.3}, registers {:.3}, ptxas time {:.3}, worst {worst:.3} ({file}), \
         {} with more stack or spills",
        kernels().count(),
        mean(|size| size.instructions),
        mean(|size| size.registers),
        geometric_mean(files.iter().map(|file| file.time_ratio)),
        deeper.count(),
    );
    Ok(is_complete)
}

fn ratio([ours, theirs]: &[Size; 2], count: fn(&Size) -> u64) -> f64 {
    count(ours) as f64 / count(theirs) as f64
}

fn compare(Comparison { compilers, .. }: &Comparison, run: &Run, scratch: &Path) -> Result<Compared> {
    let flags: Vec<&str> = run.flags.iter().map(String::as_str).collect();
    let build = |tool: &Tool| assemble(&tool.compile(&run.ir, &flags)?, scratch);
    let (ours, theirs) = (build(&compilers.compiler)?, build(&compilers.llc)?);
    println!("{}: ptxas {:.0} ms, {:.0} ms for llc's", run.file, ours.milliseconds, theirs.milliseconds);
    let mut kernels = Vec::new();
    for (name, &their_size) in &theirs.kernels {
        let sizes = [*ours.kernels.get(name).ok_or_else(|| format!("ours lacks the kernel {name}"))?, their_size];
        let [a, b] = sizes.map(|size| [size.instructions, size.registers, size.stack_bytes, size.spilled_bytes]);
        let cells: String = a.iter().zip(b).map(|(ours, theirs)| format!("{ours:8} {theirs:5}")).collect();
        println!("  {name:46.46}{cells}{:10.3}", ratio(&sizes, |size| size.instructions));
        kernels.push(sizes);
    }
    Ok(Compared { file: run.file.clone(), kernels, time_ratio: ours.milliseconds / theirs.milliseconds })
}

fn assemble(ptx: &str, scratch: &Path) -> Result<Assembled> {
    let (source, cubin) = (scratch.join("module.ptx"), scratch.join("module.cubin"));
    let mut words = ptx.split([' ', '\t', '\n', ',']).filter(|word| !word.is_empty());
    let processor = words.find(|&word| word == ".target").and_then(|_| words.next()).ok_or("the PTX has no target")?;
    std::fs::write(&source, ptxrun::without_debugging(ptx))?;
    let mut ptxas = Command::new(std::env::var_os("PTXAS").unwrap_or_else(|| "ptxas".into()));
    ptxas.args(["-O3", "-v", "-arch", processor]).arg(&source).arg("-o").arg(&cubin);
    let milliseconds = cost::best_of(ROUNDS, &mut ptxas)?.wall_ms;
    let mut kernels = resources(&String::from_utf8_lossy(&ptxas.output()?.stderr));
    let cubin = std::fs::read(&cubin)?;
    let cubin = ElfFile64::<LittleEndian>::parse(&*cubin)?;
    for (name, size) in &mut kernels {
        let text = cubin.section_by_name(&format!(".text.{name}")).ok_or_else(|| format!("{name} has no code"))?;
        let mut code = text.data()?.as_chunks::<INSTRUCTION_BYTES>().0.iter();
        let last = code.rposition(|&[low, high, ..]| u16::from_le_bytes([low, high]) & 0xfff != NOP);
        size.instructions = last.map_or(0, |last| last as u64 + 1);
    }
    Ok(Assembled { kernels, milliseconds })
}

/// Reads what `ptxas -v` says of each kernel, in which a number comes before what it counts.
fn resources(log: &str) -> BTreeMap<String, Size> {
    let kernel = |part: &str| {
        let words: Vec<&str> =
            part.split([' ', '\n', ',']).filter(|&word| !word.is_empty() && word != "bytes").collect();
        let total =
            |what| words.windows(2).filter(|pair| pair[1] == what).filter_map(|pair| pair[0].parse::<u64>().ok()).sum();
        let size = Size {
            instructions: 0,
            registers: total("registers"),
            stack_bytes: total("stack"),
            spilled_bytes: total("spill"),
        };
        Some((part.split_once('\'')?.0.into(), size))
    };
    log.split("Compiling entry function '").skip(1).filter_map(kernel).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_log_of_ptxas() {
        let log = "ptxas info    : Compiling entry function 'k' for 'sm_80'\n\
                   ptxas info    : Function properties for k\n    \
                   24 bytes stack frame, 8 bytes spill stores, 4 bytes spill loads\n\
                   ptxas info    : Used 32 registers, used 0 barriers, 24 bytes cumulative stack size, 360 bytes cmem[0]";
        let size = Size { instructions: 0, registers: 32, stack_bytes: 24, spilled_bytes: 12 };
        assert_eq!(resources(log), [("k".into(), size)].into());
    }
}
