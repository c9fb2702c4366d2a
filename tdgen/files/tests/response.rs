//! Response files. The words are those that llc 22 finds in the same bytes.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use tdgen_files::expand_response_files;

fn at(path: &Path) -> OsString {
    ["@".as_ref(), path.as_os_str()].into_iter().collect()
}

fn words(text: &[u8]) -> Result<Vec<OsString>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    expand_response_files(vec![at(file.path())]).map(|(words, _)| words)
}

#[test]
fn quotes_escapes_and_encodings() {
    let cases: [(&[u8], &[&str]); 10] = [
        (br#"x"a b"c y\ z"#, &["xa bc", "y z"]),
        (br#"'a\\b\'c' "a\"b\n""#, &[r"a\b'c", r#"a"bn"#]),
        (b"# one\r\n\ttwo\r\n", &["#", "one", "two"]),
        (b"\"open", &["open"]),
        (b"a\\\nb c\\", &["a\nb", "c\\"]),
        (b"a \"\" '' b", &["a", "b"]),
        (b"", &[]),
        ("\u{feff}größe".as_bytes(), &["größe"]),
        (b"\xff\xfea\0 \0\xe9\0", &["a", "é"]),
        (b"\xfe\xff\0a\0 \0\xe9", &["a", "é"]),
    ];
    for (text, wanted) in cases {
        assert_eq!(words(text).unwrap(), wanted);
    }
    assert!(words(b"\xff\xfea").unwrap_err().ends_with("it is not UTF-16"));
}

#[test]
fn files_name_files_but_not_without_end() {
    let folder = tempfile::tempdir().unwrap();
    let path = |number: usize| folder.path().join(number.to_string());
    let quoted = |number| format!("'@{}' ", path(number).display()).replace('\\', r"\\");
    fs::write(path(0), "x").unwrap();
    (1..=20).for_each(|number| fs::write(path(number), quoted(number - 1).repeat(2)).unwrap());
    let (arguments, files) = expand_response_files(vec!["a".into(), at(&path(1)), "@".into(), "@?".into()]).unwrap();
    assert_eq!(arguments, ["a", "x", "x", "@", "@?"]);
    assert_eq!(files, [path(1), path(0), path(0)]);

    let error = |path: &Path| expand_response_files(vec![at(path)]).unwrap_err();
    assert!(error(&path(20)).contains("the limits are 65536 response files"));
    fs::write(path(0), quoted(1)).unwrap();
    assert!(error(&path(0)).contains("it names itself"));
    assert!(error(folder.path()).starts_with("cannot read @"));
}
