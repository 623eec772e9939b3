//! The dynamic symbols of an ELF file, with their versions.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::Path;
use std::rc::Rc;

use object::read::elf::{FileHeader, Rel, Rela, SectionHeader, SectionTable, Sym};
use object::{Endianness, FileKind, ReadCache, StringTable, elf};

use super::object_file::text;

/// A symbol version that a binary wants from one of its libraries, such as `GLIBCXX_3.4.30`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    pub library: String,
    pub version: String,
}

/// A symbol that a binary cannot load without.
#[derive(Clone, Debug)]
pub struct Reference {
    pub name: String,
    pub from: Option<Rc<Requirement>>,
}

#[derive(Default)]
pub struct Symbols {
    /// Each with its versions, as indices into `versions`.
    defined: HashMap<String, Vec<u16>>,
    /// The versions that it defines.
    versions: HashMap<u16, String>,
    pub required: Vec<Rc<Requirement>>,
    pub undefined: Vec<Reference>,
}

type Data<'a> = &'a ReadCache<File>;

impl Symbols {
    /// `None` for another format, and for a file that has lost its section headers.
    pub fn read(path: &Path) -> Option<Self> {
        let data = ReadCache::new(File::open(path.is_file().then_some(path)?).ok()?);
        match FileKind::parse(&data).ok()? {
            FileKind::Elf32 => Self::of_elf::<elf::FileHeader32<Endianness>>(&data).ok()?,
            FileKind::Elf64 => Self::of_elf::<elf::FileHeader64<Endianness>>(&data).ok()?,
            _ => None,
        }
    }

    fn of_elf<Header: FileHeader>(data: Data) -> object::Result<Option<Self>> {
        let header = Header::parse(data)?;
        let endian = header.endian()?;
        let sections = header.sections(endian, data)?;
        let table = sections.symbols(endian, data, elf::SHT_DYNSYM)?;
        if table.is_empty() {
            return Ok(None);
        }
        // One read, in place of one for each name.
        let strings = sections.section(table.string_section())?.data(endian, data)?;
        let strings = StringTable::new(strings, 0, strings.len() as u64);
        let (mut symbols, mut requirements) = (Self::default(), HashMap::new());
        if let Some((mut definitions, _)) = sections.gnu_verdef(endian, data)? {
            while let Some((definition, mut names)) = definitions.next()? {
                let is_files_own = definition.vd_flags.get(endian) & elf::VER_FLG_BASE != 0;
                if let Some(name) = names.next()?.filter(|_| !is_files_own) {
                    symbols
                        .versions
                        .insert(definition.vd_ndx.get(endian), text(name.name(endian, strings)?));
                }
            }
        }
        if let Some((mut libraries, _)) = sections.gnu_verneed(endian, data)? {
            while let Some((library, mut versions)) = libraries.next()? {
                while let Some(version) = versions.next()? {
                    let requirement = Rc::new(Requirement {
                        library: text(library.file(endian, strings)?),
                        version: text(version.name(endian, strings)?),
                    });
                    let is_weak = version.vna_flags.get(endian) & elf::VER_FLG_WEAK != 0;
                    symbols.required.extend((!is_weak).then(|| requirement.clone()));
                    requirements.insert(version.vna_other.get(endian), requirement);
                }
            }
        }
        let indices = sections.gnu_versym(endian, data)?.map_or(&[][..], |(indices, _)| indices);
        let used = relocated(header, &sections, data)?;
        for (number, symbol) in table.iter().enumerate().filter(|it| !it.1.is_local()) {
            let name = text(symbol.name(endian, strings)?);
            let index = indices.get(number).map_or(0, |it| it.0.get(endian) & elf::VERSYM_VERSION);
            if !symbol.is_undefined(endian) {
                symbols.defined.entry(name).or_default().push(index);
            } else if !symbol.is_weak() && used.contains(&(number as u32)) {
                symbols.undefined.push(Reference { name, from: requirements.get(&index).cloned() });
            }
        }
        Ok(Some(symbols))
    }

    /// A definition that has no version serves a reference to any.
    pub fn serves(&self, reference: &Reference) -> bool {
        let suits = |index| {
            let versions = self.versions.get(index).zip(reference.from.as_ref());
            versions.is_none_or(|(own, wanted)| *own == wanted.version)
        };
        self.defined.get(&reference.name).is_some_and(|indices| indices.iter().any(suits))
    }

    /// Of a library with no versions at all, the loader only warns.
    pub fn lacks_version(&self, version: &str) -> bool {
        !self.versions.is_empty() && !self.versions().any(|own| own == version)
    }

    pub fn versions(&self) -> impl Iterator<Item = &str> {
        self.versions.values().map(String::as_str)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.defined.keys().map(String::as_str)
    }
}

/// The loader looks up only the symbols that a relocation names.
fn relocated<'a, Header: FileHeader>(
    header: &Header,
    sections: &SectionTable<'a, Header, Data<'a>>,
    data: Data<'a>,
) -> object::Result<HashSet<u32>> {
    let (endian, mut used) = (header.endian()?, HashSet::new());
    let is_loaded =
        |it: &&Header::SectionHeader| it.sh_flags(endian).into() & u64::from(elf::SHF_ALLOC) != 0;
    for section in sections.iter().filter(is_loaded) {
        let plain = section.rel(endian, data)?.map_or(&[][..], |(entries, _)| entries);
        let with_addend = section.rela(endian, data)?.map_or(&[][..], |(entries, _)| entries);
        let numbers = with_addend.iter().map(|it| it.r_sym(endian, header.is_mips64el(endian)));
        used.extend(numbers.chain(plain.iter().map(|it| it.r_sym(endian))).filter(|&it| it != 0));
    }
    Ok(used)
}
