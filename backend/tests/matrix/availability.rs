//! Asks the assembler that `PTXAS` names which processors and versions have each instruction and directive.

use std::collections::BTreeMap;

use tdgen_backend::rows::{Processor, Version};
use tdgen_backend::{Compilation, Options, TABLES};
use tdgen_rules::Op;

use crate::origin;
use crate::ptxas::errors_by_line;
use crate::templates::{self, Line, Machines, REGISTERS};

/// An operation, and a part of the lines of it that ptxas takes in more places than we print them.
const HELD_BACK: &[(&str, &str)] = &[
    // Only their system scope needs PTX 8.4.
    ("load_pair", ""),
    ("store_pair", ""),
    ("compare_and_swap_pair", ""),
    // A shift does as well, in any version.
    ("fpext", "cvt.f32.bf16"),
    // Before Hopper the product and the sum are each an `fma` already.
    ("fadd", "fma.rn.bf16"),
    // The PTX manual is stricter than ptxas.
    ("llvm.nvvm.nanosleep", ""),
    ("llvm.nvvm.mma.", ".kind::f8f6f4"),
];

/// The same for lines that ptxas refuses in some places, where another rule refuses all that would lead to them.
const OUT_OF_REACH: &[(&str, &str)] = &[("load_pair", "::cluster"), ("store_pair", "::cluster"), ("copy", ".b128")];

/// What a directive looks like, and a module that asks for it.
const DIRECTIVES: &[(&str, &str)] = &[
    (".alias", "@a = alias void (), ptr @f define void @f() { ret void }"),
    (".noreturn", "define void @f() noreturn { unreachable }"),
    (".common", "@v = common addrspace(1) global i32 0"),
    (
        ".managed",
        r#"@v = addrspace(1) global i32 0 !nvvm.annotations = !{!0} !0 = !{ptr addrspace(1) @v, !"managed", i32 1}"#,
    ),
    (
        "0xFF(",
        "@v = addrspace(1) global i8 0 @p = addrspace(1) global <{i8, ptr addrspace(1)}> <{i8 1, ptr addrspace(1) @v}>",
    ),
    ("[5000]", "define ptx_kernel void @f([5000 x i8] %large) { ret void }"),
    (".reqntid", r#"define ptx_kernel void @f() "nvvm.reqntid"="32" { ret void }"#),
    (".minnctapersm", r#"define ptx_kernel void @f() "nvvm.maxntid"="32" "nvvm.minctasm"="2" { ret void }"#),
    (".maxnreg", r#"define ptx_kernel void @f() "nvvm.maxnreg"="32" { ret void }"#),
    (".reqnctapercluster", r#"define ptx_kernel void @f() "nvvm.cluster_dim"="2" { ret void }"#),
    (".maxclusterrank", r#"define ptx_kernel void @f() "nvvm.maxclusterrank"="2" { ret void }"#),
    (
        ".blocksareclusters",
        r#"define ptx_kernel void @f() "nvvm.blocksareclusters" "nvvm.reqntid"="32" "nvvm.cluster_dim"="2" { ret void }"#,
    ),
    (
        "inlined_at",
        r#"define void @f(ptr %p) !dbg !2 { store i32 1, ptr %p, !dbg !5 ret void, !dbg !4 }
        !1 = !DIFile(filename: "f.cu", directory: "/")
        !2 = distinct !DISubprogram(name: "f", file: !1)
        !3 = distinct !DISubprogram(name: "g", file: !1)
        !4 = !DILocation(line: 3, scope: !2)
        !5 = !DILocation(line: 9, scope: !3, inlinedAt: !4)"#,
    ),
];

/// Indices of rows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Machine {
    processor: usize,
    version: usize,
}

impl Machine {
    fn first(processor: usize) -> Machine {
        let version = Version::ALL.partition_point(|version| version.number < Processor::ALL[processor].first_version);
        Machine { processor, version }
    }

    fn is_in(self, machines: &Machines) -> bool {
        machines.0[self.processor] >> self.version & 1 != 0
    }

    /// Whether an older processor had a line, in whose place this one has a newer form.
    fn has_outgrown(self, machines: &Machines) -> bool {
        let is_plain = |&processor: &usize| !Processor::ALL[processor].name.ends_with(['a', 'f']);
        (0..self.processor).filter(is_plain).any(|processor| Machine { processor, ..self }.is_in(machines))
    }

    fn header(self) -> String {
        let number = Version::ALL[self.version].number;
        format!(".version {}.{} .target {}", number / 10, number % 10, Processor::ALL[self.processor].name)
    }

    fn compile(self, ir: &str) -> Option<String> {
        let mut options = Options::default();
        options.processor = Some(Processor::ALL[self.processor].name.into());
        options.features.push(format!("+{}", Version::ALL[self.version].name));
        Compilation::new(&options).input("test.ll", ir.as_bytes()).to_ptx().ok()
    }
}

/// Each processor with its last version, and with those at either side of the ends of its runs in `machines`.
fn edges(machines: &Machines) -> impl Iterator<Item = Machine> {
    machines.0.iter().enumerate().flat_map(|(processor, &inside)| {
        let changes = inside ^ inside << 1;
        let wanted = changes | changes >> 1 | 1 << (Version::ALL.len() - 1);
        let versions = Machine::first(processor).version..Version::ALL.len();
        versions.filter(move |version| wanted >> version & 1 != 0).map(move |version| Machine { processor, version })
    })
}

fn is_listed(list: &[(&str, &str)], op: Op, text: &str) -> bool {
    list.iter().any(|(name, part)| TABLES.name(op).starts_with(name) && text.contains(part))
}

fn has_own_sampler(line: &Line) -> bool {
    let name = TABLES.name(line.op);
    (name.starts_with("llvm.nvvm.tex.") || name.starts_with("llvm.nvvm.tld4.")) && !name.contains(".unified.")
}

/// A module whose second line is the first of `lines`.
fn module(machine: Machine, has_samplers: bool, lines: &[&Line]) -> String {
    let mut body = lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n");
    let mut start = " .address_size 64";
    if has_samplers {
        start = ", texmode_independent .address_size 64 .global .texref image; .global .samplerref sampler;";
        body = body.replace("[%v64, %v64,", "[image, sampler,");
    }
    format!("{}{start} .func f() {{ {REGISTERS}\n{body}\n}}", machine.header())
}

#[test]
fn instructions_are_printed_just_where_ptxas_takes_them() {
    let Some(assembler) = std::env::var_os("PTXAS") else { return };
    let (lines, mut modules) = (templates::lines(), BTreeMap::<_, Vec<&Line>>::new());
    for line in &lines {
        edges(&line.machines)
            .for_each(|machine| modules.entry((machine, has_own_sampler(line))).or_default().push(line));
    }
    // One is enough for each record and verdict.
    let mut faults = BTreeMap::new();
    for (&(machine, has_samplers), lines) in &modules {
        let errors = errors_by_line(&assembler, &module(machine, has_samplers, lines));
        assert_eq!(errors.get(&1), None);
        for (&&Line { op, rule, ref text, ref machines }, number) in lines.iter().zip(2..) {
            let verdict = match (machine.is_in(machines), errors.get(&number)) {
                (true, Some(error)) if !is_listed(OUT_OF_REACH, op, text) => error,
                (false, None) if !machine.has_outgrown(machines) && !is_listed(HELD_BACK, op, text) => "ptxas takes it",
                _ => continue,
            };
            let fault = || format!("{}: {text}\n  with {}: {verdict}", origin(rule), machine.header());
            faults.entry((origin(rule), machine.is_in(machines))).or_insert_with(fault);
        }
    }
    println!("{} lines, {} verdicts", lines.len(), modules.values().map(Vec::len).sum::<usize>());
    assert!(!lines.is_empty() && faults.is_empty(), "{}", Vec::from_iter(faults.into_values()).join("\n"));
}

#[test]
fn directives_are_printed_just_where_ptxas_takes_them() {
    let Some(assembler) = std::env::var_os("PTXAS") else { return };
    let mut faults = Vec::new();
    for &(directive, ir) in DIRECTIVES {
        let printed =
            |processor, version| Machine { processor, version }.compile(ir).filter(|ptx| ptx.contains(directive));
        let versions = |processor| {
            (0..Version::ALL.len()).map(|version| u64::from(printed(processor, version).is_some()) << version).sum()
        };
        let machines = Machines((0..Processor::ALL.len()).map(versions).collect());
        let newest = printed(Processor::ALL.len() - 1, Version::ALL.len() - 1).expect(directive);
        let body = &newest[newest.find(".address_size").unwrap()..];
        for machine in edges(&machines) {
            let errors = errors_by_line(&assembler, &format!("{}\n{body}", machine.header()));
            // ptxas takes `inlined_at` in versions older than the PTX manual's.
            let is_held_back = directive == "inlined_at" && errors.is_empty();
            if errors.is_empty() != machine.is_in(&machines) && !is_held_back {
                faults.push(format!("{directive} with {}: {errors:?}", machine.header()));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn processors_start_at_the_version_that_ptxas_asks_for() {
    let Some(assembler) = std::env::var_os("PTXAS") else { return };
    let is_taken = |machine: Machine| errors_by_line(&assembler, &module(machine, false, &[])).is_empty();
    let is_right = |first: &Machine| {
        is_taken(*first) && first.version.checked_sub(1).is_none_or(|version| !is_taken(Machine { version, ..*first }))
    };
    let wrong = (0..Processor::ALL.len()).map(Machine::first).filter(|first| !is_right(first));
    assert_eq!(wrong.map(Machine::header).collect::<Vec<_>>(), [""; 0]);
}

/// The test above holds the tables to ptxas, so they can judge what is known of inline assembly.
#[test]
fn inline_assembly_gets_a_version_that_has_its_instructions() {
    let mut faults = BTreeMap::new();
    let names = ["sm_75", "sm_80", "sm_89", "sm_90", "sm_90a", "sm_100a", "sm_120a"];
    for processor in (0..Processor::ALL.len()).filter(|&index| names.contains(&Processor::ALL[index].name)) {
        let mut options = Options::default();
        options.processor = Some(Processor::ALL[processor].name.into());
        let (first, last) = (Machine::first(processor), Machine { processor, version: Version::ALL.len() - 1 });
        for line in templates::lines().iter().filter(|line| !first.is_in(&line.machines) && last.is_in(&line.machines))
        {
            let ptx = Compilation::new(&options)
                .input("test.ll", format!("module asm \"{}\"", line.text).as_bytes())
                .to_ptx();
            let ptx = ptx.unwrap().replace('\n', " ");
            let mut enough = (0..Version::ALL.len()).map(|version| Machine { processor, version });
            if !enough.any(|machine| machine.is_in(&line.machines) && ptx.contains(&machine.header()))
                && !is_listed(HELD_BACK, line.op, &line.text)
                // Only the value of an operand tells that these are newer.
                && !line.text.contains("tensormap.replace")
            {
                faults.entry(origin(line.rule)).or_insert(format!(
                    "{} for {}",
                    line.text,
                    Processor::ALL[processor].name
                ));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
