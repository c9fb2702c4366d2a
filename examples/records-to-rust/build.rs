//! Generates `enum Unit` and its tables from `td/units.td`.

use std::collections::HashMap;
use std::path::PathBuf;

use quote::{format_ident, quote};
use tdgen::Diagnostic;
use tdgen::lang::{Loader, Record, Records};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let records = Loader::new().include_dir("td").load("td/units.td")?;
    for file in records.files() {
        println!("cargo::rerun-if-changed={}", file.display());
    }
    for line in records.warnings().unwrap_or_default().lines() {
        println!("cargo::warning={line}");
    }
    let code = generate(&records).map_err(|problem| records.report(vec![problem]))?;
    Ok(std::fs::write(PathBuf::from(std::env::var("OUT_DIR")?).join("units.rs"), code)?)
}

fn generate(records: &Records) -> Result<String, Diagnostic> {
    let variant = |record: Record| format_ident!("{}", record.name());
    let (mut by_symbol, mut rows) = (HashMap::new(), Vec::new());
    for unit in records.derived_from("Unit") {
        let symbol: &str = unit.get("Symbol")?;
        // A rule of our own, reported like any other error in the file.
        if let Some(first) = by_symbol.insert(symbol, unit) {
            return Err(Diagnostic::error(format!("two units have the symbol `{symbol}`"))
                .label(unit.location(), "")
                .label(first.location(), "the other unit"));
        }
        let (name, dimension) = (variant(unit), variant(unit.get("Measures")?));
        let size = f64::from(unit.get::<u32>("Numerator")?) / f64::from(unit.get::<u32>("Denominator")?);
        rows.push(
            quote! { Facts { unit: Unit::#name, symbol: #symbol, dimension: Dimension::#dimension, size: #size } },
        );
    }
    let dimensions = records.derived_from("Dimension").map(variant);
    let units = records.derived_from("Unit").map(variant);
    let code = quote! {
        #[derive(Clone, Copy, Debug, PartialEq)]
        enum Dimension { #(#dimensions),* }

        #[derive(Clone, Copy, Debug, PartialEq)]
        enum Unit { #(#units),* }

        const UNITS: &[Facts] = &[#(#rows),*];
    };
    Ok(code.to_string())
}
