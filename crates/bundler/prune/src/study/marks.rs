//! A copy of a crate in which rustc tells who uses what.
//!
//! A unit gets a `#[deprecated]` with its own number, so each use of it is a warning with that number.
//! rustc reports no such use for an import, a macro call, a trait impl or an item of one. Pruning has
//! rules for those. Each unit also starts a line, since the IR knows a function only by its line.

use super::outline::Outline;
use super::unit::{Header, Role, Unit, UnitIndex};
use ninebit_program::Fingerprint;
use ninebit_syntax::{Edits, Lines, Source};

/// The lint that reports each use of a mark.
pub const MARK_LINT: &str = "deprecated";

pub struct Marked {
    pub source: Source,
    insertions: Vec<Insertion>,
    lines: Lines,
}

/// A mark or a line break that was put into the text.
struct Insertion {
    /// Where it was put, as an offset in the plain text.
    plain_offset: usize,
    /// Where it ends, as an offset in the marked text.
    marked_end: usize,
}

impl Marked {
    pub fn of(source: &Source, outline: &Outline, fingerprint: Fingerprint) -> Marked {
        let mut source = source.clone();
        outline.conditions.disguise(&mut source.text);
        outline.deprecations.iter().for_each(|span| source.blank(span.clone()));
        let mut edits = Edits::default();
        let mut insertions = Vec::new();
        let mut added = 0;
        let alias = fingerprint.alias();
        for (index, unit) in outline.units.iter_enumerated() {
            let mark = match (&unit.role, unit.parent) {
                (_, None) => format!("#![deprecated = \"{alias}.0\"]"),
                (Role::Import(_), _) => continue,
                _ if !takes_mark(outline, unit) => "\n".into(),
                _ => format!("\n#[deprecated = \"{alias}.{}\"] ", usize::from(index)),
            };
            added += mark.len();
            insertions.push(Insertion {
                plain_offset: unit.span.start,
                marked_end: unit.span.start + added,
            });
            edits.insert(unit.span.start, mark);
        }
        let source = source.edited(edits);
        Marked { lines: Lines::of(&source.text), source, insertions }
    }

    /// The offset in the plain text of one in the marked text.
    pub fn unmark(&self, offset: usize) -> usize {
        let next = self.insertions.partition_point(|it| it.marked_end <= offset);
        let previous = self.insertions[..next].last();
        let plain = previous.map_or(0, |it| it.plain_offset + offset - it.marked_end);
        // An offset inside an insertion gets the place at which that was put.
        self.insertions.get(next).map_or(plain, |it| plain.min(it.plain_offset))
    }

    /// The offset in the plain text at which a line of the marked text, counted from 1, starts.
    pub fn line_start(&self, line: usize) -> Option<usize> {
        self.lines.span(line).map(|span| self.unmark(span.start))
    }
}

/// Whether rustc accepts a `#[deprecated]` on the unit. That mark makes it report each use.
pub fn takes_mark(outline: &Outline, unit: &Unit) -> bool {
    let is_in_trait_impl =
        unit.parent.is_some_and(|it| matches!(outline.units[it].role, Role::TraitImpl(_)));
    let is_derive = matches!(unit.role, Role::TraitImpl(Header { span: None, .. }));
    !(is_in_trait_impl || is_derive || matches!(unit.role, Role::Opaque | Role::Import(_)))
}

/// The crate's alias and the unit's number in a `deprecated` warning, which ends in
/// `: ALIAS.NUMBER`.
pub fn target_of(message: &str) -> Option<(&str, UnitIndex)> {
    let (alias, unit) = message.rsplit_once(": ")?.1.split_once('.')?;
    Some((alias, unit.parse::<usize>().ok()?.into()))
}
