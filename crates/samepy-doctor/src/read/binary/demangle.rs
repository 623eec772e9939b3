//! C++ names, as their author wrote them.

use cpp_demangle::{DemangleOptions, Symbol};

/// A real name is far shorter, and a crafted one grows exponentially when it is spelt out.
const LONGEST: usize = 4096;

struct Bounded(String);

impl std::fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0.push_str(text);
        if self.0.len() > LONGEST { Err(std::fmt::Error) } else { Ok(()) }
    }
}

fn spelt(symbol: &str, options: &DemangleOptions) -> String {
    // Mach-O puts an underscore before every name.
    let mangled = symbol.strip_prefix('_').filter(|it| it.starts_with("_Z")).unwrap_or(symbol);
    let parsed = mangled.starts_with("_Z").then(|| Symbol::new(mangled).ok()).flatten();
    let mut text = Bounded(String::new());
    match parsed.map(|it| it.structured_demangle(&mut text, options)) {
        Some(Ok(())) => text.0,
        _ => symbol.to_owned(),
    }
}

/// `greet(std::string const&)`, with either `std::string`. A C name stays as it is.
pub fn signature(symbol: &str) -> String {
    let mut text = spelt(symbol, &DemangleOptions::new());
    for mark in ["[abi:cxx11]", "__cxx11::", "__1::"] {
        text = text.replace(mark, "");
    }
    text.replace(
        "std::basic_string<char, std::char_traits<char>, std::allocator<char> >",
        "std::string",
    )
    .replace("std::string >", "std::string>")
}

/// `ns::greet`.
pub fn name(symbol: &str) -> String {
    spelt(symbol, &DemangleOptions::new().no_params().no_return_type()).replace("[abi:cxx11]", "")
}

/// Whether it was compiled with `_GLIBCXX_USE_CXX11_ABI=1`, as far as it shows.
pub fn has_new_string(symbol: &str) -> bool {
    symbol.contains("__cxx11") || symbol.contains("B5cxx11")
}

/// Whether it was compiled for LLVM's libc++.
pub fn is_for_libcxx(symbol: &str) -> bool {
    symbol.contains("St3__1")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_strings_read_alike() {
        let new = "_Z5greetRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE";
        for symbol in [new, "_Z5greetRKSs", "__Z5greetRKSs"] {
            assert_eq!(
                (&*signature(symbol), &*name(symbol)),
                ("greet(std::string const&)", "greet")
            );
        }
        assert_eq!(signature("_ZN2ns4textB5cxx11Ev"), signature("_ZN2ns4textEv"));
        assert_eq!([signature("f"), signature("_Z9")], ["f", "_Z9"]);
    }
}
