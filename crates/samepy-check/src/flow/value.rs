//! What the model knows of a variable.

use std::rc::Rc;

pub use crate::facts::notation::*;

/// Beyond this a value is cut short, so that no loop can make it grow without end.
const MAX_LENGTH: usize = 2048;

/// CMake's reading of a constant, or `None` for any other text.
pub fn constant(text: &str) -> Option<bool> {
    let is = |words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    if is(&["ON", "YES", "TRUE", "Y"]) {
        Some(true)
    } else if is(&["", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND"])
        || text.ends_with("-NOTFOUND")
    {
        Some(false)
    } else {
        text.parse::<i64>().ok().map(|number| number != 0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    pub text: Rc<str>,
    /// On some paths it is not set at all.
    pub maybe: bool,
    /// On some paths a search set it.
    pub searched: bool,
    /// On some paths the project set it.
    pub assigned: bool,
}

impl Value {
    pub fn assigned(text: &str) -> Self {
        let text = if text.len() <= MAX_LENGTH {
            text.into()
        } else {
            let kept: String = text.chars().take(MAX_LENGTH / 4).collect();
            format!("{kept}{UNKNOWN};{UNKNOWN}").into()
        };
        Self { text, maybe: false, searched: false, assigned: true }
    }

    pub fn unknown() -> Self {
        Self::assigned("\x01")
    }

    pub fn searched(text: &str) -> Self {
        Self { text: text.into(), maybe: false, searched: true, assigned: false }
    }

    /// The text, if it is the same on every path and machine.
    pub fn known(&self) -> Option<&str> {
        (!self.maybe && is_known(&self.text)).then_some(&self.text)
    }

    /// The value after one of two paths was taken.
    pub fn join(a: Option<&Self>, b: Option<&Self>) -> Option<Self> {
        match (a, b) {
            (Some(a), Some(b)) => Some(Self {
                text: if a.text == b.text { a.text.clone() } else { either(&a.text, &b.text) },
                maybe: a.maybe || b.maybe,
                searched: a.searched || b.searched,
                assigned: a.assigned || b.assigned,
            }),
            (one, other) => one.or(other).map(|value| Self { maybe: true, ..value.clone() }),
        }
    }
}

/// A list of the items that both start with, then an unknown one, then all that either may hold.
fn either(a: &str, b: &str) -> Rc<str> {
    let mut items: Vec<_> =
        a.split(';').zip(b.split(';')).take_while(|(a, b)| a == b).map(|it| it.0).collect();
    let shared = items.len();
    items.push("\x01");
    for item in a.split(';').skip(shared).chain(b.split(';').skip(shared)) {
        if !item.is_empty() && !items[shared..].contains(&item) {
            items.push(item);
        }
    }
    Value::assigned(&items.join(";")).text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_join_keeps_every_item_and_claims_none() {
        let joined = Value::join(Some(&Value::assigned("a;b")), Some(&Value::assigned("a;c;d")));
        assert_eq!(&*joined.unwrap().text, "a;\x01;b;c;d");
        assert_eq!(Value::join(Some(&Value::assigned("a")), None).unwrap().known(), None);
    }
}
