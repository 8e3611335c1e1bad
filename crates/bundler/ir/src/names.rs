//! The names of symbols, the same in a program and in its bundle.

/// A module of a bundle that was a crate in the program.
pub struct Rename {
    /// Both paths end in `::`.
    module: String,
    krate: String,
}

impl Rename {
    pub fn new(bundle: &str, module: &str, krate: &str) -> Rename {
        Rename { module: format!("{bundle}::{module}::"), krate: format!("{krate}::") }
    }
}

/// Whether the function of this name is one that rustc generates to drop a value and its parts.
pub fn is_drop_glue(name: &str) -> bool {
    name.starts_with("core::ptr::drop_")
        || (name.starts_with("<alloc::boxed::Box<") && name.ends_with("Drop>::drop"))
}

/// A symbol as a path, such as `tools::f::<u8>`. A module that was a crate gets that crate's name.
pub fn name_of(symbol: &str, renames: &[Rename]) -> String {
    let mut name = format!("{:#}", rustc_demangle::demangle(symbol));
    if let Some(root) = renames.first().and_then(|it| it.module.split_inclusive("::").next()) {
        let rename = |part: &str| {
            if !part.starts_with(root) {
                return part.to_owned();
            }
            let renamed = renames
                .iter()
                .find_map(|it| Some(it.krate.clone() + part.strip_prefix(&it.module)?));
            renamed.unwrap_or_else(|| part.into())
        };
        name = name.split_inclusive(['<', '(', '[', ' ', '&', '*']).map(rename).collect();
    }
    // A formatting function's generic arguments are cut off. They hold the format string's length,
    // which changes if `line!()` is in the string.
    if is_format(&name) {
        name.truncate(name.find("::<").unwrap_or(name.len()));
    }
    // A trait's default method and its override demangle to the same name. Only the mangled symbol
    // tells them apart: the default's path starts with a `Y`.
    let mut path = symbol.strip_prefix("_R").unwrap_or("").trim_start_matches('I');
    while let Some(outer) = path.strip_prefix('N').and_then(|rest| rest.get(1..)) {
        path = outer.trim_start_matches('I');
    }
    if path.starts_with('Y') { name + " (default)" } else { name }
}

/// Whether the function of this name takes a format string.
pub fn is_format(name: &str) -> bool {
    name.starts_with("<core::fmt::Arguments>")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_has_the_same_name_as_a_crate_and_as_a_module() {
        let renames = [Rename::new("app", "kit", "tools")];
        assert_eq!(name_of("_RINvNtC3app3kit1fNtNtC3app3kit1SE", &renames), "tools::f::<tools::S>");
        assert_eq!(name_of("_RNvNtC4mapp3kit1f", &renames), "mapp::kit::f");
    }

    #[test]
    fn a_default_method_is_not_its_override() {
        assert_eq!(name_of("_RNvXC1ahNtC1a1T1f", &[]), "<u8 as a::T>::f");
        assert_eq!(name_of("_RNvYhNtC1a1T1f", &[]), "<u8 as a::T>::f (default)");
    }
}
