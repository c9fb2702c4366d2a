//! Converts between units: `records-to-rust 26.2 mi km`. The units come from `td/units.td`, through `build.rs`.

use std::process::ExitCode;

struct Facts {
    unit: Unit,
    symbol: &'static str,
    dimension: Dimension,
    /// In the dimension's base unit.
    size: f64,
}

include!(concat!(env!("OUT_DIR"), "/units.rs"));

fn convert(amount: &str, from: &str, to: &str) -> Result<f64, String> {
    let find = |symbol| UNITS.iter().find(|facts| facts.symbol == symbol).ok_or(format!("unknown unit `{symbol}`"));
    let amount: f64 = amount.parse().map_err(|_| format!("`{amount}` is not a number"))?;
    let (from, to) = (find(from)?, find(to)?);
    if from.dimension != to.dimension {
        return Err(format!("{:?} measures {:?}, and {:?} does not", from.unit, from.dimension, to.unit));
    }
    Ok(amount * from.size / to.size)
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect();
    let answer = match arguments.as_slice() {
        [amount, from, to] => convert(amount, from, to),
        _ => Err("usage: records-to-rust AMOUNT FROM TO".to_owned()),
    };
    match &answer {
        Ok(amount) => println!("{amount}"),
        Err(why) => eprintln!("{why}"),
    }
    ExitCode::from(u8::from(answer.is_err()))
}

#[test]
fn converts_within_a_dimension() {
    assert_eq!(convert("1", "mi", "m"), Ok(1609.344));
    assert_eq!(convert("2", "h", "ms"), Ok(7_200_000.0));
    assert_eq!(convert("1", "km", "s"), Err("Kilometre measures Length, and Second does not".to_owned()));
}
