// No module of the bundler: this text is added to a copy of a proc macro crate, of any edition.
// It writes one line of JSON for each call, which `record.rs` reads.

extern crate proc_macro;
pub use self::proc_macro::TokenStream;
use self::proc_macro::{Delimiter, Spacing, Span, TokenTree};
use std::cell::Cell;
use std::io::Write;

thread_local!(static IS_RUNNING: Cell<bool> = Cell::new(false));

pub fn record<F: FnOnce() -> TokenStream>(declaration: &str, function: &str, inputs: &[TokenStream], run: F) -> TokenStream {
    // One proc macro may call another as a plain function. Only the outer call is recorded.
    if IS_RUNNING.replace(true) {
        return run();
    }
    let output = run();
    IS_RUNNING.set(false);

    let call = Span::call_site();
    let mut hygienes = vec![hygiene(call)];
    let mut streams = Vec::new();
    for stream in inputs.iter().chain(Some(&output)) {
        let mut tokens = Vec::new();
        describe(stream.clone(), &mut hygienes, &mut tokens);
        streams.push(format!("[{}]", tokens.join(",")));
    }
    let names = [module_path!().split("::").next().unwrap(), declaration, function].map(string).join(",");
    let line = format!("[{},{},{},[{}]]\n", names, place(call), place(call.end()), streams.join(","));
    let path = std::env::var_os(LOG_VARIABLE);
    if let Some(mut log) = path.map(|path| std::fs::OpenOptions::new().append(true).open(path).unwrap()) {
        log.write_all(line.as_bytes()).unwrap();
    }
    output
}

fn describe(stream: TokenStream, hygienes: &mut Vec<String>, tokens: &mut Vec<String>) {
    for tree in stream {
        let (kind, text) = match tree {
            TokenTree::Ident(ref ident) => ("Ident", ident.to_string()),
            TokenTree::Literal(ref literal) => ("Literal", literal.to_string()),
            TokenTree::Punct(ref punct) if punct.spacing() == Spacing::Joint => ("Joint", punct.to_string()),
            TokenTree::Punct(ref punct) => ("Punct", punct.to_string()),
            TokenTree::Group(ref group) => match group.delimiter() {
                Delimiter::Parenthesis => ("Open", "(".to_string()),
                Delimiter::Bracket => ("Open", "[".to_string()),
                Delimiter::Brace => ("Open", "{".to_string()),
                Delimiter::None => ("Open", String::new()),
            },
        };
        let own = hygiene(tree.span());
        let number = hygienes.iter().position(|known| *known == own).unwrap_or(hygienes.len());
        if number == hygienes.len() {
            hygienes.push(own);
        }
        let entry = |kind| format!("[{},{},{},{}]", string(kind), string(&text), place(tree.span()), number);
        tokens.push(entry(kind));
        if let TokenTree::Group(ref group) = tree {
            describe(group.stream(), hygienes, tokens);
            tokens.push(entry("Close"));
        }
    }
}

/// A text that is equal for two spans exactly if they have the same hygiene. Stable Rust cannot
/// compare spans, but once they are moved to one place, only hygiene shows in their `Debug` output.
fn hygiene(span: Span) -> String {
    format!("{:?}", span.located_at(Span::call_site()))
}

/// A span's file name, line and column, as JSON. The folder is left out: the name alone tells the
/// crate, and full paths would make up most of the log.
fn place(span: Span) -> String {
    let path = span.file();
    let name = path.rsplit(std::path::is_separator).next().unwrap();
    format!("[{},{},{}]", string(name), span.line(), span.column())
}

fn string(text: &str) -> String {
    let escape = |c: char| if c < ' ' || c == '"' || c == '\\' { format!("\\u{:04x}", c as u32) } else { c.to_string() };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
