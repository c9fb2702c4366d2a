//! The functions that the driver provides.

use sprintf::{Printf, vsprintf};

use super::Grid;
use super::access::Use;
use crate::error::{Error, Result, trap};
use crate::memory::{Arena, read_number};
use crate::types::{mask, sign_extend};

const HEAP_ALIGNMENT: u64 = 16;
/// The size of the driver's default heap.
const LARGEST_HEAP_ALLOCATION: u64 = 8 << 20;
const WIDEST_FIELD: usize = 4096;

impl Grid<'_> {
    pub fn serve(&mut self, local: &mut Arena, name: &str, arguments: &[u64]) -> Result<u64> {
        match (name, arguments) {
            ("vprintf", &[format, values]) => self.print(local, format, values),
            ("malloc", &[size]) if size > LARGEST_HEAP_ALLOCATION => Ok(0),
            ("malloc", &[size]) => {
                let address = self.image.global.allocate(size, HEAP_ALIGNMENT).unwrap_or(0);
                self.global_uses.resize(self.image.global.bytes.len(), 0);
                Ok(address)
            }
            ("free", &[0]) => Ok(0),
            ("free", &[address]) => {
                self.image.global.free(address)?;
                self.global_uses.truncate(self.image.global.bytes.len());
                Ok(0)
            }
            ("__assertfail", &[message, file, line, ..]) => {
                trap!("assertion `{}` failed at {}:{line}", self.string(local, message)?, self.string(local, file)?)
            }
            _ => trap!("a call to `{name}`, which the module does not define"),
        }
    }

    fn number(&mut self, local: &mut Arena, address: u64, size: u64) -> Result<u64> {
        Ok(read_number(self.bytes(local, None, address, size, Use::Read)?.0))
    }

    fn string(&mut self, local: &mut Arena, address: u64) -> Result<String> {
        let mut bytes = Vec::new();
        while let byte @ 1.. = self.number(local, address + bytes.len() as u64, 1)? {
            bytes.push(byte as u8);
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Prints, and gives the number of values read. Each lies at the next multiple of its size.
    fn print(&mut self, local: &mut Arena, format: u64, values: u64) -> Result<u64> {
        let format = self.string(local, format)?;
        let (mut rest, mut offset, mut count) = (format.as_str(), 0u64, 0);
        while let Some((text, after)) = rest.split_once('%') {
            self.printed.push_str(text);
            let Some(end) = after.find(|c| !"-+ #0123456789.hlz".contains(c)) else {
                trap!("`vprintf`'s format ends in `%`")
            };
            let (options, mut following) = (&after[..end], after[end..].chars());
            let conversion = following.next().unwrap_or_default();
            rest = following.as_str();
            let size = match conversion {
                '%' => {
                    self.printed.push('%');
                    continue;
                }
                's' | 'p' => self.module.pointer_size() as u64,
                _ if "eEfFgG".contains(conversion) || options.contains(['l', 'z']) => 8,
                _ => 4,
            };
            offset = offset.next_multiple_of(size) + size;
            let bits = self.number(local, values.wrapping_add(offset - size), size)?;
            let width = if options.ends_with("hh") {
                8
            } else if options.ends_with('h') {
                16
            } else {
                8 * size as u32
            };
            let value: Box<dyn Printf> = match conversion {
                's' => Box::new(self.string(local, bits)?),
                'c' => Box::new(char::from(bits as u8)),
                'd' | 'i' => Box::new(sign_extend(bits, width)),
                'u' | 'o' | 'x' | 'X' | 'p' => Box::new(bits & mask(width)),
                _ => Box::new(f64::from_bits(bits)),
            };
            let options = options.trim_end_matches(['h', 'l', 'z']);
            if options
                .split(|c: char| !c.is_ascii_digit())
                .any(|digits| digits.parse().is_ok_and(|n: usize| n > WIDEST_FIELD))
            {
                trap!("`vprintf` is given a field wider than {WIDEST_FIELD}");
            }
            let specifier = if conversion == 'p' { format!("%#{options}x") } else { format!("%{options}{conversion}") };
            let text = vsprintf(&specifier, &[&*value])
                .map_err(|_| Error::trap(format!("`vprintf` cannot print `{specifier}`")))?;
            self.printed.push_str(&text);
            count += 1;
        }
        self.printed.push_str(rest);
        Ok(count)
    }
}
