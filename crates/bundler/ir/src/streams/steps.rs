//! What a function of std does to the buffer or to a standard stream, by its name.
//!
//! Rust moves the parts of `std::io` between its crates, so only the ends of their paths count here.

use super::BypassKind;
use crate::names::is_drop_glue;

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    /// It makes the buffer.
    Make,
    /// It writes to the buffer, or to a `dyn Write` that may stand for it.
    Print,
    /// It flushes the buffer, or such a `dyn Write`.
    Flush,
    /// It drops the buffer, which flushes it.
    Drop,
    /// It waits for a thread, or ends a scope of threads.
    Join,
    Around(BypassKind),
    /// It writes to a `BufWriter` right around standard output, which sends that at any later time.
    PrintToOtherBuffer,
    /// It uses a standard stream harmlessly, as `lock` does.
    Nothing,
}

const BUF_WRITER: &str = "::bufwriter::BufWriter<";
/// The ends of the standard streams' paths. They also match `StdoutLock` and `StdinLock`.
const STDOUT: &str = "::stdio::Stdout";
const STDIN: &str = "::stdio::Stdin";

/// The parts of a function's name, such as `<OWNER as TRAIT>::METHOD::<ARGUMENTS>`. A part that the
/// name lacks is empty.
#[derive(Default)]
pub struct Method<'a> {
    pub owner: &'a str,
    trait_name: &'a str,
    pub name: &'a str,
}

impl<'a> Method<'a> {
    pub fn of(function: &'a str) -> Method<'a> {
        let Some(end) = closing_bracket(function) else { return Method::default() };
        let inside = &function[1..end];
        let (owner, trait_name) = inside.rsplit_once(" as ").unwrap_or((inside, ""));
        let rest = function[end + 1..].trim_start_matches(':');
        Method { owner, trait_name, name: rest.split([':', ' ']).next().unwrap_or(rest) }
    }

    pub fn is_of_a_stream(&self) -> bool {
        is_io_trait(self.trait_name, "::Read") || is_io_trait(self.trait_name, "::Write")
    }

    pub fn is_of_stdout(&self) -> bool {
        self.is_of_a_stream() && self.owner.contains(STDOUT)
    }

    pub fn is_of_a_formatter(&self) -> bool {
        self.trait_name == "core::fmt::Write"
    }

    /// The type of the thread-local whose method this is.
    pub fn thread_local(&self) -> Option<&'a str> {
        self.owner.strip_prefix("std::thread::local::LocalKey<")?.strip_suffix('>')
    }

    /// The type of the buffer, if this is a method of an `Option` of one.
    pub fn optional_buffer(&self) -> Option<&'a str> {
        let inner = option_of(self.owner)?.trim_start_matches("&mut ");
        is_buffer(inner).then_some(inner)
    }
}

/// What the function of std with this name does to the buffer or a standard stream. With `None`,
/// the name does not tell, and the caller must look at the function's code. `has_code` says whether
/// the IR has that code.
pub fn step_of(function: &str, has_code: bool) -> Option<Step> {
    if let Some(dropped) = dropped_type(function) {
        let dropped = option_of(dropped).unwrap_or(dropped);
        if is_buffer(dropped) {
            return Some(Step::Drop);
        }
        if dropped == "std::thread::scoped::Scope" {
            return Some(Step::Join);
        }
        return is_other_buffer(dropped).then_some(Step::Nothing);
    }
    let method = Method::of(function);
    let Method { owner, name, .. } = method;
    let is_write = is_io_trait(method.trait_name, "::Write") && name.starts_with("write");
    let is_flush = is_io_trait(method.trait_name, "::Write") && name == "flush";
    let is_join = owner.starts_with("std::thread::") && name == "join";
    Some(match function {
        "std::process::exit" => Step::Around(BypassKind::Exit),
        _ if function.ends_with("::stdio::_print") => Step::Around(BypassKind::Write),
        _ if is_join => Step::Join,
        _ if is_buffer(owner) && ["new", "with_capacity"].contains(&name) => Step::Make,
        _ if has_dyn_write(owner) && is_write => Step::Print,
        _ if has_dyn_write(owner) && is_flush => Step::Flush,
        _ if is_other_buffer(owner) && is_write => Step::PrintToOtherBuffer,
        _ if owner.contains(STDOUT) && is_write => Step::Around(BypassKind::Write),
        _ if owner.contains(STDOUT) && is_flush => Step::Nothing,
        _ if owner.contains(STDIN) && ["lock", "lines"].contains(&name) => Step::Nothing,
        _ if owner.contains(STDIN) && !has_code => Step::Around(BypassKind::Read),
        _ => return None,
    })
}

pub fn is_spawn(function: &str) -> bool {
    let method = Method::of(function);
    method.owner.starts_with("std::thread::") && method.name.starts_with("spawn")
}

/// The `T` of `drop_in_place::<T>`.
pub fn dropped_type(function: &str) -> Option<&str> {
    let (path, argument) = function.split_once("::<")?;
    if is_drop_glue(path) { argument.strip_suffix('>') } else { None }
}

fn option_of(type_name: &str) -> Option<&str> {
    type_name.strip_prefix("core::option::Option<")?.strip_suffix('>')
}

fn is_buf_writer(type_name: &str) -> bool {
    type_name.split_inclusive('<').next().is_some_and(|path| path.ends_with(BUF_WRITER))
}

fn is_buffer(type_name: &str) -> bool {
    is_buf_writer(type_name) && has_dyn_write(type_name)
}

fn is_other_buffer(type_name: &str) -> bool {
    is_buf_writer(type_name) && type_name.contains(STDOUT)
}

fn has_dyn_write(type_name: &str) -> bool {
    let objects = type_name.split("dyn ").skip(1);
    let mut traits = objects.filter_map(|rest| rest.split([' ', '>', ',', ')']).next());
    traits.any(|path| is_io_trait(path, "::Write"))
}

fn is_io_trait(path: &str, ending: &str) -> bool {
    path.contains("::io::") && path.ends_with(ending)
}

/// The offset of the `>` that closes the `<` with which a name starts.
fn closing_bracket(name: &str) -> Option<usize> {
    let mut depth = 0;
    for (index, byte) in name.strip_prefix('<')?.bytes().enumerate() {
        let is_arrow = name.as_bytes()[index] == b'-';
        match byte {
            b'<' => depth += 1,
            b'>' if is_arrow => {}
            b'>' if depth == 0 => return Some(index + 1),
            b'>' => depth -= 1,
            _ => {}
        }
    }
    None
}
