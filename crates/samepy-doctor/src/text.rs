//! Wording that several findings share.

/// `a`, `a and b`, `a, b, c and 4 more`.
pub fn listed<T: AsRef<str>>(items: &[T]) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        None => String::new(),
        Some((only, [])) => (*only).to_owned(),
        Some((last, rest)) if rest.len() < 4 => format!("{} and {last}", rest.join(", ")),
        Some(_) => format!("{} and {} more", items[..3].join(", "), items.len() - 3),
    }
}
