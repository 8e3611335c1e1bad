//! The IR of one crate, and where its definitions are.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

/// The IR of one crate.
pub struct Listing {
    pub(crate) text: String,
    /// Made on first use, and only once: a library's IR can have megabytes, and several steps look
    /// things up in it.
    index: OnceLock<Index>,
}

/// Where a function is defined.
#[derive(Clone)]
pub struct Place {
    pub file: String,
    pub line: usize,
}

/// A position in a program's last crate, which has `main`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    pub line: usize,
    /// `None` stands for all of the line.
    pub column: Option<usize>,
}

#[derive(Default)]
struct Index {
    definitions: HashMap<String, Range<usize>>,
    roots: Vec<String>,
    /// The metadata of functions and files, by number.
    metadata: HashMap<u32, Range<usize>>,
}

impl Listing {
    pub fn new(text: impl Into<String>) -> Listing {
        Listing { text: text.into(), index: OnceLock::new() }
    }

    pub(crate) fn definition(&self, symbol: &str) -> Option<&str> {
        Some(&self.text[self.index().definitions.get(symbol)?.clone()])
    }

    /// The symbols that are used from outside, as `main` is.
    pub(crate) fn roots(&self) -> impl Iterator<Item = &str> {
        self.index().roots.iter().map(String::as_str)
    }

    /// Where the function that has this `code` is defined in the source.
    pub(crate) fn place_of(&self, code: &str) -> Option<Place> {
        let (_, number) = code.lines().next()?.rsplit_once("!dbg !")?;
        let function = self.metadata(number.split(' ').next()?)?;
        let file = self.metadata(field(function, ", file: !")?)?;
        let mut strings = file.split('"').skip(1).step_by(2).map(unescape);
        let name = strings.next()?;
        let dir = strings.next()?;
        let line = field(function, ", line: ")?.parse().ok()?;
        Some(Place { file: Path::new(&dir).join(name).to_string_lossy().into(), line })
    }

    /// The source line of an instruction, given the `N` of its `!dbg !N`. This searches the text,
    /// as there are too many such numbers to index them all.
    pub(crate) fn line_at(&self, location: &str) -> Option<usize> {
        let (_, rest) = self.text.split_once(&format!("\n!{location} = "))?;
        field(rest.lines().next()?, "(line: ")?.parse().ok().filter(|&line| line > 0)
    }

    fn metadata(&self, number: &str) -> Option<&str> {
        Some(&self.text[self.index().metadata.get(&number.parse().ok()?)?.clone()])
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::of(&self.text))
    }
}

impl Index {
    fn of(text: &str) -> Index {
        let mut index = Index::default();
        let mut start = 0;
        while start < text.len() {
            let rest = &text[start..];
            let is_function = rest.starts_with("define ");
            let last = if is_function { rest.find("\n}\n") } else { rest.find('\n') };
            let span = start..last.map_or(text.len(), |last| start + last + 1);
            start = span.end;
            let code = &text[span.clone()];
            if is_function || code.starts_with('@') {
                index.add_definition(code, span);
            } else if let Some((number, node)) =
                code.strip_prefix('!').and_then(|it| it.split_once(' '))
                && (node.starts_with("= distinct !DISubprogram") || node.starts_with("= !DIFile"))
            {
                index.metadata.extend(number.parse().map(|number: u32| (number, span)));
            }
        }
        index
    }

    fn add_definition(&mut self, code: &str, span: Range<usize>) {
        let has = |words: &[&str]| code.split(' ').take(4).any(|word| words.contains(&word));
        let Some(symbol) = symbols(code).next() else { return };
        if has(&["external", "extern_weak"]) {
            return;
        }
        self.definitions.insert(symbol.into(), span);
        // The roots are what other programs can call by name: `main`, an allocator, and `#[used]`
        // and `#[no_mangle]` items.
        let is_plain = !symbol.starts_with("_R") && !has(&["private", "internal", "linkonce_odr"]);
        if is_plain || symbol.contains("7___rustc") {
            self.roots.push(symbol.into());
        }
    }
}

/// The text of a string in IR. LLVM doubles a backslash, and writes a quote or a byte outside ASCII
/// in hex, as in `\C3`.
fn unescape(string: &str) -> String {
    let mut bytes = Vec::new();
    let mut rest = string;
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let byte = escape.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(byte.unwrap_or(b'\\'));
        let escape_length = if byte.is_some() { 2 } else { 1 };
        rest = escape.get(escape_length..).unwrap_or_default();
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into()
}

/// The value after `key` in a metadata node: `3` for the key `line: ` in
/// `!DILocation(line: 3, ..)`.
pub fn field<'a>(node: &'a str, key: &str) -> Option<&'a str> {
    node.rsplit_once(key)?.1.split([',', ')']).next()
}

/// The symbols in a piece of IR, without their `@` and quotes.
pub fn symbols(code: &str) -> impl Iterator<Item = &str> {
    // Most lines have no `@`, and looking for one is far faster than splitting the line.
    code.lines().filter(|line| !line.starts_with(';') && line.contains('@')).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let symbol;
            (symbol, rest) = split_at_symbol(rest)?;
            Some(symbol)
        })
    })
}

/// The first symbol in a line, and what follows it.
fn split_at_symbol(mut line: &str) -> Option<(&str, &str)> {
    loop {
        let (before, after) = line.split_once('@')?;
        let Some((_, string)) = before.split_once('"') else {
            return match after.strip_prefix('"') {
                Some(quoted) => quoted.split_once('"'),
                None => {
                    Some(after.split_at(after.find([' ', ',', '(', ')']).unwrap_or(after.len())))
                }
            };
        };
        // The `@` is inside a string, so go on after that string.
        line = line[before.len() - string.len()..].split_once('"')?.1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_unescaped() {
        assert_eq!(unescape(r"C:\\AB\\\C3\A9 \22"), r#"C:\AB\é ""#);
    }

    #[test]
    fn strings_and_comments_hold_no_symbols() {
        let code = "@a.0 = constant c\"@no;\", ptr @\"b c\"\n; call @no\n  call @d(ptr @e)";
        assert_eq!(Vec::from_iter(symbols(code)), ["a.0", "b c", "d", "e"]);
    }
}
