//! Reads what `bench speed` and `bench quality` print.

use std::collections::BTreeMap;

/// For each file, our milliseconds and llc's.
pub type Times = BTreeMap<String, [f64; 2]>;

/// From rows of a name and nine numbers, of which the wall times come first.
pub fn compile_times(table: &str) -> Result<Times, String> {
    rows(table, |words| match words {
        [name, ours, theirs, rest @ ..] if rest.len() == 7 => Some([name, ours, theirs]),
        _ => None,
    })
}

pub fn ptxas_times(table: &str) -> Result<Times, String> {
    rows(table, |words| match *words {
        [name, "ptxas", ours, "ms,", theirs, "ms", "for", "llc's"] => Some([name.strip_suffix(':')?, ours, theirs]),
        _ => None,
    })
}

fn rows<'a>(table: &'a str, pick: impl Fn(&[&'a str]) -> Option<[&'a str; 3]>) -> Result<Times, String> {
    if let Some(line) = table.lines().find(|line| line.contains(": FAILED: ")) {
        return Err(format!("the figures would leave out a file: {line}"));
    }
    let row = |line: &'a str| {
        let [name, ours, theirs] = pick(&line.split_whitespace().collect::<Vec<_>>())?;
        Some((name.to_owned(), [ours.parse().ok()?, theirs.parse().ok()?]))
    };
    let times: Times = table.lines().filter_map(row).collect();
    if times.is_empty() { Err("a table has no times".into()) } else { Ok(times) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_rows_and_skips_the_rest() {
        let speed = "ours, llc  wall ms\nk.ll  0.50 20.00 40.00  0.40 19.00 47.50  3.00 60.00 0.05\n1 of 1 files";
        assert_eq!(compile_times(speed), Ok([("k.ll".into(), [0.5, 20.0])].into()));
        let quality = "k.ll: ptxas 11 ms, 12 ms for llc's\n  k  16 16 8 8 0 0 0 0 1.000";
        assert_eq!(ptxas_times(quality), Ok([("k.ll".into(), [11.0, 12.0])].into()));
    }

    #[test]
    fn refuses_a_table_with_a_failure_or_no_rows() {
        assert!(ptxas_times("a.ll: ptxas 1 ms, 1 ms for llc's\nb.ll: FAILED: no").unwrap_err().contains("b.ll"));
        assert_eq!(compile_times("").unwrap_err(), "a table has no times");
    }
}
