//! Tests of the TableGen language, its library and its command.

mod command;
mod errors;
mod library;
mod limits;
mod properties;
mod recursion;

use tdgen::lang::{Loader, Records};

fn load(source: &str) -> Records {
    Loader::new().load_str("test.td", source).unwrap()
}

fn error_of(source: &str) -> String {
    Loader::new().load_str("test.td", source).expect_err(source).to_string()
}

fn text_of(records: &Records) -> String {
    let mut text = Vec::new();
    records.write_text(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn json_of(records: &Records) -> serde_json::Value {
    let mut text = Vec::new();
    records.write_json(&mut text).unwrap();
    serde_json::from_slice(&text).unwrap()
}

fn snapshot(name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("../../../snapshots/tdgen/lang");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}

/// A test for each file of `cases/`, whose snapshot is also what `llvm-tblgen` prints.
macro_rules! cases {
    ($($name:ident)*) => {
        const CASES: &[&str] = &[$(include_str!(concat!("cases/", stringify!($name), ".td"))),*];
        $(
            #[test]
            fn $name() {
                let records = load(include_str!(concat!("cases/", stringify!($name), ".td")));
                snapshot(stringify!($name), &text_of(&records));
            }
        )*
    };
}

cases!(anonymous bits classes dags instances lists multiclasses numbers preprocessor statements strings);

#[test]
fn json() {
    let source = "class Unused; class Base;\n\
        def op : Base;\n\
        multiclass M {\n\
          def _a { bits<1> F; field bits<3> B = {1, ?, F}; field int Sum = !add(F, 1); dag D = (op:$o \"\\t\":$x); }\n\
        }\n\
        defm X : M;";
    snapshot("json", &serde_json::to_string_pretty(&json_of(&load(source))).unwrap());
}
