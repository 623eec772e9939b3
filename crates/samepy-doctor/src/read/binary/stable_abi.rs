//! The symbols of CPython's stable ABI.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

/// Each symbol, with the minor version of Python 3 that added it.
static SYMBOLS: LazyLock<HashMap<&str, u32>> = LazyLock::new(|| {
    let lines =
        include_str!("../../../stable_abi.txt").lines().filter(|line| !line.starts_with('#'));
    let mut symbols = HashMap::new();
    let mut since = 0;
    for word in lines.flat_map(str::split_whitespace) {
        match word.strip_prefix("3.").and_then(|minor| minor.parse().ok()) {
            Some(minor) => since = minor,
            None => drop(symbols.insert(word, since)),
        }
    }
    symbols
});

/// The parts of the C API that have nothing in the stable ABI.
const UNSTABLE_FAMILIES: &str = "PyAsyncGen PyBytesWriter PyCell PyClassMethod PyCode PyCompile \
    PyConfig PyContext PyContextVar PyCoro PyCriticalSection PyCriticalSection2 PyFrozenDict \
    PyFunction PyGen PyHash PyInitConfig PyInstanceMethod PyInt PyLongWriter PyMethod PyMonitoring \
    PyMutex PyODict PyPickleBuffer PyPreConfig PyRefTracer PyRun PySignal PyStaticMethod PyStatus \
    PyString PyTime PyTraceMalloc PyUnicodeWriter PyUnstable";

pub fn added_in(symbol: &str) -> Option<u32> {
    SYMBOLS.get(symbol).copied()
}

/// Whether the interpreter must define it. Other libraries, such as PySide, use the prefix too.
pub fn is_pythons(symbol: &str) -> bool {
    fn family(symbol: &str) -> &str {
        symbol.split('_').next().unwrap_or(symbol)
    }
    static FAMILIES: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        SYMBOLS.keys().map(|symbol| family(symbol)).chain(UNSTABLE_FAMILIES.split(' ')).collect()
    });
    symbol.starts_with("_Py")
        || symbol.starts_with("PyPy")
        || (symbol.starts_with("Py") && FAMILIES.contains(family(symbol)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_when_a_symbol_became_stable() {
        let symbols = ["PyModule_Create2", "PyObject_Vectorcall", "PyUnicode_FromUnicode"];
        assert_eq!(symbols.map(added_in), [Some(2), Some(12), None]);
        assert!(
            is_pythons("PyCode_New")
                && !is_pythons("PyVTKObject_New")
                && !is_pythons("__cxa_finalize")
        );
    }
}
