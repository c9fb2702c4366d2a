//! The section or note that holds metadata in an ELF file.

use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader as _, NoteIterator, ProgramHeader as _, SectionHeader as _};
use object::write::elf::{FileHeader, SectionHeader, Writer};
use object::{Endianness, LittleEndian};

use super::{DecodeError, Result, decode, fail};
use crate::amdgpu::tables::{Format, Tables, Wire};
use crate::amdgpu::target::Gpu;
use crate::amdgpu::{Form, Metadata};

type Header = FileHeader64<LittleEndian>;

const NOTE_ALIGNMENT: usize = 4;

pub fn write(format: &Format, encoded: &[u8], target: &Gpu) -> std::result::Result<Vec<u8>, String> {
    let (contents, sh_type, sh_flags) = match format.wire {
        Wire::ByteStream { .. } => (encoded.to_vec(), elf::SHT_PROGBITS, elf::SectionFlags(0)),
        Wire::MessagePack { note_owner, note_type, .. } => {
            (note(note_owner, note_type, encoded)?, elf::SHT_NOTE, elf::SHF_ALLOC)
        }
    };
    let header = FileHeader {
        os_abi: elf::OsAbi(target.tables.conventions.elf_os_abi),
        abi_version: target.version.abi_version,
        e_type: elf::ET_REL,
        e_machine: elf::Machine(target.tables.conventions.elf_machine),
        e_entry: 0,
        e_flags: elf::FileFlags(target.elf_flags()),
    };
    let (sh_size, sh_addralign) = (contents.len() as u64, format.section_alignment.into());

    let mut bytes = Vec::new();
    let mut writer = Writer::new(Endianness::Little, true, &mut bytes);
    writer.reserve_file_header();
    let name = writer.add_section_name(format.section.as_bytes());
    writer.reserve_section_index();
    let sh_offset = writer.reserve(sh_size, sh_addralign);
    writer.reserve_shstrtab_section_index();
    writer.reserve_shstrtab().map_err(|error| error.to_string())?;
    writer.reserve_section_headers();

    writer.write_file_header(&header).map_err(|error| error.to_string())?;
    writer.write_align(sh_addralign);
    writer.write(&contents);
    writer.write_shstrtab();
    writer.write_null_section_header();
    let sh_name = writer.section_name_offset(Some(name));
    writer.write_section_header(&SectionHeader {
        sh_name,
        sh_type,
        sh_flags,
        sh_offset,
        sh_size,
        sh_addralign,
        ..SectionHeader::default()
    });
    writer.write_shstrtab_section_header();
    Ok(bytes)
}

fn note(owner: &str, kind: u32, contents: &[u8]) -> std::result::Result<Vec<u8>, String> {
    let length = u32::try_from(contents.len()).map_err(|_| "a note must be under 4 GiB")?;
    let mut bytes = [owner.len() as u32 + 1, length, kind].map(u32::to_le_bytes).concat();
    for part in [&[owner.as_bytes(), b"\0"].concat(), contents] {
        bytes.extend(part);
        bytes.resize(bytes.len().next_multiple_of(NOTE_ALIGNMENT), 0);
    }
    Ok(bytes)
}

fn at(offset: u64) -> impl Fn(object::Error) -> DecodeError {
    move |error| DecodeError {
        offset: offset as usize,
        message: format!("the ELF file is cut short or corrupt: {error}"),
    }
}

pub fn read(tables: &Tables, file: &[u8]) -> Result<Vec<Metadata>> {
    if !file.starts_with(&elf::ELFMAG) {
        return fail(0, "this is not an ELF object or code object");
    }
    let header = Header::parse(file).map_err(at(0))?;
    let endian = header.endian().map_err(at(0))?;
    let table = header.e_shoff(endian);
    let sections = header.sections(endian, file).map_err(at(table))?;
    let mut reader = FileReader { tables, file, unread: file.len(), found: Vec::new() };
    for section in sections.iter() {
        let (offset, name) = (section.sh_offset(endian), sections.section_name(endian, section).map_err(at(table))?);
        if let Some(notes) = section.notes(endian, file).map_err(at(offset))? {
            reader.notes(notes, offset, section.sh_size(endian))?;
        } else if let Some(form) = Form::ALL.into_iter().find(|form| is_stream_in(tables.format(*form), name)) {
            reader.count(offset, section.sh_size(endian))?;
            reader.found.extend(decode(
                tables,
                form,
                section.data(endian, file).map_err(at(offset))?,
                offset as usize,
            )?);
        }
    }
    // A stripped code object has only segments.
    if sections.is_empty() {
        for segment in header.program_headers(endian, file).map_err(at(header.e_phoff(endian)))? {
            let offset = segment.p_offset(endian);
            if let Some(notes) = segment.notes(endian, file).map_err(at(offset))? {
                reader.notes(notes, offset, segment.p_filesz(endian))?;
            }
        }
    }
    if reader.found.is_empty() { fail(0, "this ELF file has no AMDGPU metadata") } else { Ok(reader.found) }
}

fn is_stream_in(format: &Format, section: &[u8]) -> bool {
    matches!(format.wire, Wire::ByteStream { .. }) && format.section.as_bytes() == section
}

struct FileReader<'f> {
    tables: &'f Tables,
    file: &'f [u8],
    unread: usize,
    found: Vec<Metadata>,
}

impl<'f> FileReader<'f> {
    /// Sections that overlap could have the same bytes decoded any number of times.
    fn count(&mut self, offset: u64, size: u64) -> Result<()> {
        match self.unread.checked_sub(size as usize) {
            Some(unread) => self.unread = unread,
            None => return fail(offset as usize, "the sections are larger than the file"),
        }
        Ok(())
    }

    fn notes(&mut self, mut notes: NoteIterator<'f, Header>, mut offset: u64, size: u64) -> Result<()> {
        self.count(offset, size)?;
        while let Some(note) = notes.next().map_err(at(offset))? {
            let is_its_note = |form: &Form| {
                matches!(self.tables.format(*form).wire, Wire::MessagePack { note_owner, note_type, .. }
                    if note.name() == note_owner.as_bytes() && note.n_type(LittleEndian).0 == note_type)
            };
            // An empty slice need not point into the file.
            let start = if note.desc().is_empty() {
                offset as usize
            } else {
                note.desc().as_ptr().addr() - self.file.as_ptr().addr()
            };
            if let Some(form) = Form::ALL.into_iter().find(is_its_note) {
                self.found.extend(decode(self.tables, form, note.desc(), start)?);
            }
            offset = (start + note.desc().len()).next_multiple_of(NOTE_ALIGNMENT) as u64;
        }
        Ok(())
    }
}
