//! The little that matters of an ELF, Mach-O or PE file.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;

use object::read::elf::{Dyn, ElfFile, FileHeader, SectionHeader, Sym};
use object::read::macho::{
    FatArch, LoadCommandVariant, MachHeader, MachOFatFile32, MachOFatFile64, MachOFile,
};
use object::read::pe::{ImageNtHeaders, Import, PeFile};
use object::{
    File, FileKind, LittleEndian, Object, ObjectSegment, ObjectSymbol, ReadCache, ReadRef,
    StringTable,
};

use super::marks::Marks;
use super::platform::{Platform, System, processor};
use crate::error::Problem;

pub const LARGEST: u64 = 1 << 30;

pub struct ObjectFile {
    pub platform: Platform,
    pub needs: BTreeSet<String>,
    /// The symbols named like Python's that it cannot load without.
    pub imports: BTreeSet<String>,
    /// The symbols named like Python's, entry points included, that it defines.
    pub exports: BTreeSet<String>,
    pub marks: Marks,
}

impl From<object::Error> for Problem {
    fn from(error: object::Error) -> Self {
        Self::Damaged(error.to_string().to_lowercase())
    }
}

pub fn starts_as_one(head: &[u8]) -> bool {
    matches!(
        head,
        [0x7f, b'E', b'L', b'F', ..]
            | [b'M', b'Z', ..]
            | [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..]
            | [0xca, 0xfe, 0xba, 0xbe | 0xbf, ..]
    )
}

impl ObjectFile {
    /// Of an ELF file, only the tables are read: a build may have gigabytes of debug information.
    pub fn open(path: &Path) -> Result<Self, Problem> {
        let mut file = std::fs::File::open(path)?;
        let (size, mut magic) = (file.metadata()?.len(), Vec::new());
        file.by_ref().take(4).read_to_end(&mut magic)?;
        if magic != object::elf::ELFMAG || size > LARGEST {
            return Self::read(size, magic.as_slice().chain(file));
        }
        let mut object = Self::empty();
        object.add(&ReadCache::new(file), size)?;
        Ok(object)
    }

    fn empty() -> Self {
        let platform = Platform { system: System::Linux, processors: Vec::new() };
        let [needs, imports, exports] = Default::default();
        Self { platform, needs, imports, exports, marks: Marks::default() }
    }

    pub fn read(size: u64, reader: impl Read) -> Result<Self, Problem> {
        if size > LARGEST {
            return Err(Problem::TooLarge("a module may have at most 1 GiB; strip it".to_owned()));
        }
        let mut bytes = Vec::new();
        // An archive's directory may understate the size; one more byte lets its checksum be tested.
        let mut reader = reader.take(size + 1);
        reader.by_ref().take(4096).read_to_end(&mut bytes)?;
        if !starts_as_one(&bytes) {
            return Err(Problem::Unknown("it is not an ELF, Mach-O or PE file"));
        }
        reader.read_to_end(&mut bytes)?;
        if bytes.len() as u64 != size {
            return Err(Problem::Damaged("a file has not the size that is stated".to_owned()));
        }
        let bytes = bytes.as_slice();
        let slices: Result<Vec<_>, _> = match FileKind::parse(bytes)? {
            FileKind::MachOFat32 => {
                MachOFatFile32::parse(bytes)?.arches().iter().map(|it| it.data(bytes)).collect()
            }
            FileKind::MachOFat64 => {
                MachOFatFile64::parse(bytes)?.arches().iter().map(|it| it.data(bytes)).collect()
            }
            _ => Ok(vec![bytes]),
        };
        let mut object = Self::empty();
        // No universal binary has more; a Java class file starts with the same bytes.
        slices?.into_iter().take(8).try_for_each(|slice| object.add(slice, slice.len() as u64))?;
        Ok(object)
    }

    fn add<'d>(&mut self, bytes: impl ReadRef<'d>, length: u64) -> Result<(), Problem> {
        let file = File::parse(bytes)?;
        let mut ranges = file.segments().map(|segment| segment.file_range());
        if ranges.any(|(start, size)| size > 0 && start.saturating_add(size) > length) {
            return Err(Problem::Damaged("it ends before its last segment".to_owned()));
        }
        self.platform.processors.extend(processor(&format!("{:?}", file.architecture())));
        match &file {
            File::Elf32(elf) => self.add_elf(elf)?,
            File::Elf64(elf) => self.add_elf(elf)?,
            File::MachO32(macho) => self.add_macho(macho)?,
            File::MachO64(macho) => self.add_macho(macho)?,
            File::Pe32(pe) => self.add_pe(pe)?,
            File::Pe64(pe) => self.add_pe(pe)?,
            _ => return Err(Problem::Unknown("it is not an ELF, Mach-O or PE file")),
        }
        // All that leave a mark keep their state in a capsule.
        if self.imports.contains("PyCapsule_GetPointer") {
            self.marks = Marks::of(&file);
        }
        Ok(())
    }

    fn add_elf<'d, Header: FileHeader>(
        &mut self,
        elf: &ElfFile<'d, Header, impl ReadRef<'d>>,
    ) -> Result<(), Problem> {
        let (endian, sections) = (elf.endian(), elf.elf_section_table());
        let Some((entries, strings)) = sections.dynamic(endian, elf.data())? else {
            return Err(Problem::Unknown(
                "it is not a shared library, or has lost its section headers",
            ));
        };
        let strings = sections.section(strings)?.data(endian, elf.data())?;
        let strings = StringTable::new(strings, 0, strings.len() as u64);
        for entry in entries.iter().filter(|it| it.tag32(endian) == Some(object::elf::DT_NEEDED)) {
            self.needs.insert(text(entry.string(endian, strings)?));
        }
        for symbol in elf.dynamic_symbols() {
            self.add_symbol(&symbol, symbol.elf_symbol().name(endian, strings).ok());
        }
        Ok(())
    }

    fn add_macho<'d, Header: MachHeader>(
        &mut self,
        macho: &MachOFile<'d, Header, impl ReadRef<'d>>,
    ) -> Result<(), Problem> {
        self.platform.system = System::MacOs;
        let mut commands = macho.macho_load_commands()?;
        while let Some(command) = commands.next()? {
            if let LoadCommandVariant::Dylib(library) = command.variant()? {
                self.needs.insert(text(command.string(macho.endian(), library.dylib.name)?));
            }
        }
        for symbol in macho.symbols() {
            self.add_symbol(&symbol, symbol.name_bytes().ok().and_then(|it| it.strip_prefix(b"_")));
        }
        Ok(())
    }

    fn add_pe<'d, Header: ImageNtHeaders>(
        &mut self,
        pe: &PeFile<'d, Header, impl ReadRef<'d>>,
    ) -> Result<(), Problem> {
        self.platform.system = System::Windows;
        self.exports.extend(pe.exports()?.iter().filter_map(|export| pythonic(export.name())));
        let Some(table) = pe.import_table()? else { return Ok(()) };
        let mut libraries = table.descriptors()?;
        while let Some(library) = libraries.next()? {
            // delvewheel puts a library's new name into any section that has room.
            let name = pe.section_table().pe_data_at(pe.data(), library.name.get(LittleEndian));
            let name = name.and_then(|rest| rest.split(|byte| *byte == 0).next());
            self.needs
                .insert(text(name.ok_or(Problem::Damaged("a library has no name".to_owned()))?));
            let mut thunks =
                table.thunks(match library.original_first_thunk.get(LittleEndian) {
                    0 => library.first_thunk.get(LittleEndian),
                    address => address,
                })?;
            while let Some(thunk) = thunks.next::<Header>()? {
                if let Import::Name(_, name) = table.import::<Header>(thunk)? {
                    self.imports.extend(pythonic(name));
                }
            }
        }
        Ok(())
    }

    fn add_symbol<'data>(&mut self, symbol: &impl ObjectSymbol<'data>, name: Option<&[u8]>) {
        let Some(name) = name.and_then(pythonic) else { return };
        if !symbol.is_undefined() && symbol.is_global() {
            self.exports.insert(name);
        } else if symbol.is_undefined() && !symbol.is_weak() {
            self.imports.insert(name);
        }
    }
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Python 2's entry point is `init<name>`, and cffi has one of its own for PyPy.
fn pythonic(name: &[u8]) -> Option<String> {
    [b"Py".as_slice(), b"_Py", b"init", b"_cffi_pypyinit_"]
        .iter()
        .any(|lead| name.starts_with(lead))
        .then(|| text(name))
}
