//! Makes checks. Each function that gives notes says in them what it left out.

use std::cell::LazyCell;
use std::path::Path;

use ptxrun::{Launch, Runner};
use rayon::prelude::*;

use super::{Check, Job, Kernel, stems};
use crate::corpus::builds::Builds;
use crate::corpus::{Options, Plan, Run, Verdict, Work, is_unspecified, parse_reference, plan_module};
use crate::random::{self, Case, PROGRAMS_PER_MODULE, WARP_STEP_LIMIT};
use crate::{Compiler, compile, load};

type Notes = Result<Vec<String>, String>;

fn read(path: &Path) -> Result<String, String> {
    let bytes = std::fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().display().to_string()
}

/// Serves jobs from standard input in the interpreter, and keeps them with their outputs. Gives whether all succeeded.
pub fn add_jobs(pack: &Path, file: &Path) -> Result<bool, String> {
    let (ptx, mut jobs) = (read(file)?, Vec::new());
    let module = load(Runner::Ptx, &ptx)?;
    let mut driver = module.driver();
    let all_succeeded = ptxrun::jobs::serve(|job| {
        let output = driver.run(job.kernel, &Launch::linear(1, 1), &job.input, job.output_size)?;
        let (kernel, input) = (job.kernel.into(), hex::encode(&job.input));
        jobs.push(Job { kernel, threads: 1, input, output: hex::encode(&output), allows_any_nan: true });
        Ok(output)
    });
    Check::Jobs { ptx, jobs }.save(pack, &format!("jobs.{}", stem(file)))?;
    all_succeeded.map_err(|error| error.to_string())
}

pub fn add_cases(pack: &Path, compiler: Compiler, folder: &Path) -> Notes {
    let add = |name: &String| {
        let ir = read(&folder.join(format!("{name}.ll")))?;
        let comments = |key| ir.lines().filter_map(move |line| Some(line.strip_prefix(key)?.trim()));
        let job = |(input, output): (&str, &str)| Job {
            kernel: "k".into(),
            threads: 1,
            input: input.into(),
            output: output.to_lowercase(),
            allows_any_nan: false,
        };
        let jobs: Vec<Job> = comments("; in:").zip(comments("; out:")).map(job).collect();
        if jobs.is_empty() {
            return Ok(None);
        }
        let flags: Vec<&str> = comments("; flags:").flat_map(str::split_whitespace).collect();
        let ptx = compile(compiler, &ir, &flags).map_err(|error| format!("{name}: {error}"))?;
        match Runner::Sass.load(&ptx) {
            Err(error) if error.message.starts_with("ptxas failed") => Ok(Some(format!("{name}: left out: {error}"))),
            Err(error) => Err(format!("{name}: {error}")),
            Ok(_) => Check::Jobs { ptx, jobs }.save(pack, &format!("{}.{name}", stem(folder))).map(|()| None),
        }
    };
    stems(folder, ".ll")?.par_iter().map(add).filter_map(Result::transpose).collect()
}

/// Leaves out the programs that hang or fault on `screen`, as ptxas miscompiles some loops into ones that never end.
pub fn add_random(pack: &Path, compiler: Compiler, count: u64, screen: Runner) -> Notes {
    let job = |case: &Case| Job {
        kernel: case.kernel(),
        threads: case.threads,
        input: hex::encode(&case.input),
        output: hex::encode(&case.expected),
        allows_any_nan: false,
    };
    let add = |first: u64| {
        let cases: Vec<Case> = (first..count).take(PROGRAMS_PER_MODULE).map(|seed| Case::generate(seed, &[])).collect();
        let ptx = compile(compiler, &random::module(&Vec::from_iter(&cases)), &[])?;
        let (module, mut jobs, mut notes) = (load(screen, &ptx)?, Vec::new(), Vec::new());
        for case in &cases {
            let launch = Launch { step_limit: WARP_STEP_LIMIT, ..Launch::linear(1, case.threads) };
            match module.driver().run(&case.kernel(), &launch, &case.input, case.expected.len()) {
                Ok(_) => jobs.push(job(case)),
                Err(error) => notes.push(format!("seed {}: left out: {error}", case.seed)),
            }
        }
        Check::Jobs { ptx, jobs }.save(pack, &format!("random.{first}")).map(|()| notes)
    };
    let notes = Vec::from_iter((0..count).step_by(PROGRAMS_PER_MODULE)).into_par_iter().map(add);
    Ok(notes.collect::<Result<Vec<_>, _>>()?.concat())
}

pub fn add_corpus(
    pack: &Path,
    folder: &Path,
    [compiler, reference]: [Compiler; 2],
    runs: &[Run],
    options: &Options,
) -> Notes {
    let add = |Run { file, ir, flags }: &Run| {
        let flags: Vec<&str> = flags.iter().map(String::as_str).collect();
        let builds = Builds::compile(compiler, reference, ir, &flags)?;
        let (reference, machine_code) = (parse_reference(&builds)?, LazyCell::new(|| builds.load(Runner::Sass)));
        let (mut kernels, mut notes) = (Vec::new(), Vec::new());
        for (name, plan) in plan_module(&reference, ir, options)? {
            let kernel = match plan {
                Ok(Plan { mut launches, hottest: Some(timed), .. }) => {
                    launches.retain(|recipe| !is_unspecified(&reference, recipe));
                    let work =
                        machine_code.as_ref().map_err(Clone::clone).and_then(|builds| Work::measure(builds, &timed));
                    work.map(|work| Kernel { launches, timed, work })
                }
                Err(Verdict::LeftOut(instruction)) => Err(format!("it needs {instruction}")),
                _ => Err("no launch was found".into()),
            };
            match kernel {
                Ok(kernel) => kernels.push(kernel),
                Err(reason) => notes.push(format!("{file}: {name}: left out: {reason}")),
            }
        }
        drop(machine_code);
        if !kernels.is_empty() {
            Check::Kernels { builds, kernels }.save(pack, &format!("{}.{}", stem(folder), stem(file.as_ref())))?;
        }
        Ok(notes)
    };
    let notes =
        runs.par_iter().with_max_len(1).map(|run| add(run).map_err(|error: String| format!("{}: {error}", run.file)));
    Ok(notes.collect::<Result<Vec<_>, _>>()?.concat())
}
