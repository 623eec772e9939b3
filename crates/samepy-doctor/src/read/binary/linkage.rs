//! What a binary asks of the loader. Only its headers are read, however large it is.

use std::fs::File;
use std::path::Path;

use object::elf;
use object::read::elf::{Dyn, FileHeader, ProgramHeader};
use object::{Endianness, FileKind, Object, ObjectSymbol, ReadCache, ReadRef};

use super::object_file::{self, ObjectFile};
use super::stable_abi;

/// Mach-O and PE files are read whole, so larger ones are known by their own name alone.
const LARGEST_OTHER: u64 = 32 << 20;

#[derive(Debug, Default)]
pub struct Linkage {
    /// ELF's machine and whether it has 64 bits; `None` for the other formats.
    pub machine: Option<(u16, bool)>,
    pub soname: Option<String>,
    pub needs: Vec<String>,
    pub rpath: Vec<String>,
    /// Where there is one, even an empty one, the loader ignores RPATH.
    pub runpath: Option<Vec<String>>,
    /// The loader that a program names.
    pub loader: Option<String>,
}

/// Whether a library uses Python beyond the stable ABI, and so suits one minor version.
pub fn uses_full_api(path: &Path) -> bool {
    let read = || {
        let data = ReadCache::new(File::open(path).ok()?);
        let file = object::File::parse(&data).ok()?;
        let mut needed =
            file.dynamic_symbols().filter(|it| it.is_undefined()).filter_map(|it| it.name().ok());
        Some(
            needed.any(|name| stable_abi::is_pythons(name) && stable_abi::added_in(name).is_none()),
        )
    };
    read() == Some(true)
}

impl Linkage {
    /// `None` for anything but a program or a shared library.
    pub fn read(path: &Path) -> Option<Self> {
        let size = path.metadata().ok().filter(|it| it.is_file())?.len();
        let data = ReadCache::new(File::open(path).ok()?);
        match FileKind::parse(&data).ok()? {
            FileKind::Elf32 => Self::of_elf::<elf::FileHeader32<Endianness>>(&data),
            FileKind::Elf64 => Self::of_elf::<elf::FileHeader64<Endianness>>(&data),
            FileKind::Archive => None,
            _ if size > LARGEST_OTHER => None,
            _ => Some(Self {
                needs: ObjectFile::open(path).ok()?.needs.into_iter().collect(),
                ..Self::default()
            }),
        }
    }

    pub fn is_for_musl(&self) -> bool {
        self.loader.as_ref().is_some_and(|name| name.contains("musl"))
            || self.needs.iter().any(|name| name.starts_with("libc.musl") || name == "libc.so")
    }

    fn of_elf<Header: FileHeader>(data: &ReadCache<File>) -> Option<Self> {
        let header = Header::parse(data).ok()?;
        let endian = header.endian().ok()?;
        let segments = header.program_headers(endian, data).ok()?;
        let entries = segments.iter().find_map(|it| it.dynamic(endian, data).ok()?)?;
        let entries = entries.iter().take_while(|it| it.tag32(endian) != Some(elf::DT_NULL));
        let values = |tag| {
            entries
                .clone()
                .filter(move |it| it.tag32(endian) == Some(tag))
                .map(move |it| it.d_val(endian).into())
        };
        // The entry holds the table's address in memory, not its place in the file.
        let address: u64 = values(elf::DT_STRTAB).next()?;
        let mut loaded = segments.iter().filter(|it| it.p_type(endian) == elf::PT_LOAD);
        let table = loaded.find_map(|segment| {
            let (start, size) = segment.file_range(endian);
            let inside =
                address.checked_sub(segment.p_vaddr(endian).into()).filter(|&it| it < size)?;
            start.checked_add(inside)
        })?;
        let end = data.len().ok()?;
        let strings = |tag| {
            values(tag).filter_map(move |offset: u64| {
                let bytes = data.read_bytes_at_until(table.checked_add(offset)?..end, 0);
                Some(object_file::text(bytes.ok()?))
            })
        };
        let folders = |tag| {
            strings(tag).next().map(|list| list.split(':').map(str::to_owned).collect::<Vec<_>>())
        };
        Some(Self {
            machine: Some((header.e_machine(endian), header.is_type_64())),
            soname: strings(elf::DT_SONAME).next(),
            needs: strings(elf::DT_NEEDED).collect(),
            rpath: folders(elf::DT_RPATH).unwrap_or_default(),
            runpath: folders(elf::DT_RUNPATH),
            loader: segments
                .iter()
                .find_map(|it| it.interpreter(endian, data).ok()?)
                .map(object_file::text),
        })
    }
}
