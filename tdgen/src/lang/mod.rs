//! The TableGen language, as `llvm-tblgen` 22 defines it: files in, records out.
//!
//! ```
//! use tdgen::lang::Loader;
//!
//! let source = r#"
//!     class Unit<string symbol, int metres> { string Symbol = symbol; int Metres = metres; }
//!     foreach n = [1, 5] in def Race#n : Unit<n # "K", !mul(n, 1000)>;
//! "#;
//! let records = Loader::new().load_str("units.td", source)?;
//! let lengths: Result<Vec<i64>, _> = records.derived_from("Unit").map(|unit| unit.get("Metres")).collect();
//! assert_eq!(lengths.map_err(|problem| records.report(vec![problem]))?, [1000, 5000]);
//! # Ok::<(), tdgen::Error>(())
//! ```

#[cfg(feature = "lsp")]
pub(crate) mod analysis;
mod edit;
mod eval;
mod folder;
mod habits;
#[cfg_attr(not(feature = "lsp"), allow(dead_code))]
mod index;
mod limits;
mod loader;
mod location;
mod output;
mod records;
mod report;
mod source;
mod store;
mod symbol;
mod syntax;
mod value;
mod written;

pub(crate) use self::edit::DefId;
#[cfg(feature = "lsp")]
pub(crate) use self::folder::canonical;
pub(crate) use self::folder::{Folder, Unsaved};
pub use self::loader::Loader;
pub use self::location::Location;
pub(crate) use self::output::write_json_string;
pub use self::records::{Record, Records};
pub use self::source::Position;
pub(crate) use self::source::Span;
pub(crate) use self::syntax::is_plain_name;
pub use self::value::{Bits, Dag, FromValue, List, Mismatch, Unresolved, Value};
pub(crate) use self::written::{Statement, Superclass};
