//! Runs ptxas and nvdisasm.

use std::ffi::OsStr;
use std::process::Command;

use serde_json::Value;

use crate::error::{Error, Result, invalid};

/// A kernel's instructions in order, with those of the functions that it calls.
pub struct Listing {
    pub kernel: String,
    pub lines: Vec<Line>,
}

/// An instruction as nvdisasm spells it.
pub struct Line {
    /// Empty, or such as `@!P0`.
    pub guard: String,
    pub mnemonic: String,
    pub operands: String,
}

fn target_line(ptx: &str) -> &str {
    ptx.lines().find(|line| line.trim_start().starts_with(".target")).unwrap_or_default()
}

/// A module without the option `debug` of its target, with which ptxas does not optimize.
pub fn without_debugging(ptx: &str) -> String {
    ptx.replacen(target_line(ptx), &target_line(ptx).replace(", debug", ""), 1)
}

/// The cubin and its disassembly.
pub fn assemble(ptx: &str) -> Result<(Vec<u8>, Vec<Listing>)> {
    let failed = |error: std::io::Error| Error::invalid(format!("a temporary file: {error}"));
    let folder = tempfile::tempdir().map_err(failed)?;
    let (source, cubin) = (folder.path().join("module.ptx"), folder.path().join("module.cubin"));
    std::fs::write(&source, without_debugging(ptx)).map_err(failed)?;
    let processor = if target_line(ptx).contains("sm_90a") { "-arch=sm_90a" } else { "-arch=sm_90" };
    run("ptxas", &["-O3".as_ref(), processor.as_ref(), source.as_ref(), "-o".as_ref(), cubin.as_ref()])?;
    let json = run("nvdisasm", &["--emit-json".as_ref(), cubin.as_ref()])?;
    let listings = serde_json::from_slice(&json).ok().and_then(|json| listings(&json));
    let listings = listings.ok_or_else(|| Error::invalid("nvdisasm's JSON is not in the form of CUDA 13"))?;
    Ok((std::fs::read(&cubin).map_err(failed)?, listings))
}

/// The standard output of a tool, which the variable of its name in capitals may locate.
fn run(tool: &str, arguments: &[&OsStr]) -> Result<Vec<u8>> {
    let program = std::env::var_os(tool.to_uppercase()).unwrap_or_else(|| tool.into());
    let output = Command::new(&program).args(arguments).output();
    let output = output.map_err(|error| Error::invalid(format!("cannot run {}: {error}", program.display())))?;
    if !output.status.success() {
        let messages = String::from_utf8_lossy(&output.stderr);
        let message = messages.lines().find(|line| !line.contains("warning")).unwrap_or_default();
        invalid!("{tool} failed ({}): {}", output.status, message.rsplit("module.ptx, ").next().unwrap_or(message));
    }
    Ok(output.stdout)
}

fn listings(json: &Value) -> Option<Vec<Listing>> {
    let line = |instruction: &Value| {
        let text = |key| instruction[key].as_str().unwrap_or_default().to_owned();
        Line { guard: text("predicate"), mnemonic: text("opcode"), operands: text("operands") }
    };
    let listing = |function: &Value| {
        let lines = function["sass-instructions"].as_array()?.iter().map(line).collect();
        Some(Listing { kernel: function["function-name"].as_str()?.into(), lines })
    };
    json[1].as_array()?.iter().map(listing).collect()
}
