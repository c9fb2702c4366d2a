//! Imports run one way: a stage may name only those that `lib.rs` lists before it.

use std::path::{Path, PathBuf};

use super::repository;

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let all = entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    all.filter(|path| path.extension() == Some("rs".as_ref())).collect()
}

/// What follows each `crate::`, or each `super::` that leads out of the stage. `depth` counts the modules above it.
fn outside_names(text: &str, depth: usize) -> Vec<&str> {
    let code = text
        .split("#[cfg(test)]\nmod tests")
        .next()
        .unwrap()
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"));
    let up = "super::".repeat(depth);
    let paths = code.flat_map(|line| {
        // An indented `use` is in a module of its own.
        let ways_out = if line.trim_start().starts_with("use ") && line.starts_with(' ') { 1 } else { 2 };
        ["crate::", &up].into_iter().take(ways_out).flat_map(|way| line.split(way).skip(1)).collect::<Vec<_>>()
    });
    let names = paths.flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split(", ").collect(),
        None => vec![rest],
    });
    names.map(|path| path.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()).collect()
}

fn stages() -> Vec<String> {
    let root = std::fs::read_to_string(repository().join("backend/src/lib.rs")).unwrap();
    let name = |line: &str| Some(line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';')?.to_string());
    root.lines().filter_map(name).collect()
}

#[test]
fn a_stage_uses_only_the_stages_before_it() {
    let (stages, root, mut faults) = (stages(), repository().join("backend/src"), Vec::new());
    for (place, stage) in stages.iter().enumerate() {
        for path in sources(&root.join(stage)) {
            let depth = path.strip_prefix(&root).unwrap().components().count() - usize::from(path.ends_with("mod.rs"));
            let text = std::fs::read_to_string(&path).unwrap();
            let later = outside_names(&text, depth)
                .into_iter()
                .filter(|name| !stages[..=place].iter().any(|known| known == name));
            faults.extend(later.map(|name| format!("{} uses `{name}`", path.display())));
        }
    }
    assert!(stages.len() > 1 && faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_check_sees_each_way_of_naming_a_stage() {
    let text = "use crate::{ir, read::body};\nuse super::super::driver;\nuse super::near;\nlet x = crate::nvptx::f();";
    assert_eq!(outside_names(text, 2), ["ir", "read", "driver", "nvptx"]);
}

#[test]
fn only_the_interfaces_choose_the_tables() {
    for stage in stages().iter().filter(|stage| !["target", "amdgpu", "api"].contains(&stage.as_str())) {
        for path in sources(&repository().join("backend/src").join(stage)) {
            let text = std::fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]").next().unwrap();
            let names_tables =
                |line: &&str| line.starts_with("use ") && (line.contains("NVPTX") || line.contains("TABLES"));
            assert_eq!(code.lines().find(names_tables), None, "in {}", path.display());
        }
    }
}
