//! Whether a static libpython can go into a shared library.

use std::fs::File;
use std::path::Path;

use object::read::archive::ArchiveFile;
use object::{
    Architecture, Object, ObjectSection, ObjectSymbol, ReadCache, RelocationFlags,
    RelocationTarget, SectionKind, SymbolFlags, elf,
};

/// Whatever uses Python pulls one of these in. The linker's complaint may be about any member.
const SAMPLES: [&[u8]; 2] = [b"object.o", b"pystate.o"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Code {
    /// Compiled with `-fPIC`, or not shown to be otherwise.
    Relocatable,
    /// Compiled for a position-independent program. It links if its symbols bind locally.
    ForPrograms,
    Fixed,
}

pub fn code_of(archive: &Path) -> Code {
    let read = || {
        let data = ReadCache::new(File::open(archive).ok()?);
        let members = ArchiveFile::parse(&data).ok()?.members().map_while(Result::ok);
        let samples = members.filter(|member| SAMPLES.contains(&member.name())).take(SAMPLES.len());
        samples.filter_map(|member| code_of_object(member.data(&data).ok()?)).max()
    };
    read().unwrap_or(Code::Relocatable)
}

fn code_of_object(bytes: &[u8]) -> Option<Code> {
    let object = object::File::parse(bytes).ok()?;
    let may_be_replaced = |target| {
        let RelocationTarget::Symbol(index) = target else { return false };
        object.symbol_by_index(index).is_ok_and(|symbol| {
            let is_visible = matches!(symbol.flags(), SymbolFlags::Elf { st_other, .. } if st_other & 3 == elf::STV_DEFAULT);
            symbol.is_global() && is_visible
        })
    };
    let code = object.sections().filter(|section| section.kind() == SectionKind::Text);
    let relocations = code.flat_map(|section| section.relocations().collect::<Vec<_>>());
    let kinds = relocations.map(|(_, relocation)| {
        let RelocationFlags::Elf { r_type } = relocation.flags() else { return Code::Relocatable };
        match (object.architecture(), r_type) {
            (
                Architecture::X86_64,
                elf::R_X86_64_32 | elf::R_X86_64_32S | elf::R_X86_64_TPOFF32,
            ) => Code::Fixed,
            (Architecture::X86_64, elf::R_X86_64_PC32)
            | (Architecture::Aarch64, elf::R_AARCH64_ADR_PREL_PG_HI21)
                if may_be_replaced(relocation.target()) =>
            {
                Code::ForPrograms
            }
            _ => Code::Relocatable,
        }
    });
    kinds.max()
}
