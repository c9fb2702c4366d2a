//! The modifiers of an instruction that is being decoded. A decoder takes those it knows, and fails if any is left.

use crate::error::{Error, Result, invalid};

pub trait Modifiers<'a> {
    /// Those not yet taken.
    fn modifiers(&mut self) -> &mut Vec<&'a str>;

    /// Takes the first modifier that `parse` understands.
    fn take_with<T>(&mut self, parse: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (index, parsed) =
            self.modifiers().iter().enumerate().find_map(|(index, name)| Some((index, parse(name)?)))?;
        self.modifiers().remove(index);
        Some(parsed)
    }

    fn take(&mut self, name: &str) -> bool {
        self.take_any(&[name]).is_some()
    }

    fn take_any(&mut self, names: &[&str]) -> Option<&'a str> {
        self.take_with(|name| names.contains(&name).then_some(name))
    }

    fn require(&mut self, names: &[&str]) -> Result<&'a str> {
        self.take_any(names).ok_or_else(|| Error::invalid(format!("needs .{}", names.join(" or ."))))
    }

    fn check_all_taken(&mut self) -> Result<()> {
        match self.modifiers().first() {
            Some(modifier) => invalid!("unknown or misplaced modifier `.{modifier}`"),
            None => Ok(()),
        }
    }
}
