//! Code that asks where it stands: `line!`, `column!`, `file!` and `module_path!`.

use super::Linker;
use ninebit_program::{Crate, Files};
use ninebit_syntax::{Call, CrateId, Edits, Origin, Spot};
use std::path::Path;

/// What these macros give depends on where they stand.
pub const PLACE_MACROS: [&str; 4] = ["line", "column", "file", "module_path"];

impl Linker<'_> {
    /// If a `line!()` or the like starts at `spot`, replaces it with the value that it has in the
    /// user's file, and returns its origin. One in a macro's definition stays, as its value depends
    /// on the call.
    pub(super) fn fix_position(
        &self,
        krate: CrateId,
        spot: Spot,
        edits: &mut Edits,
        files: &Files,
    ) -> Option<Origin> {
        let asks = |name: &str| PLACE_MACROS.contains(&name) && !self.macros.is_defined(name);
        let call = spot.call().filter(|call| {
            asks(call.name()) && call.may_be_standard() && call.arguments().is_empty()
        });
        let call = call?;
        if spot.is_quoted() || spot.enclosing_definition().is_some() {
            return None;
        }
        let origin = self.sources[&krate].origin(spot.token().span.start);
        let (path, before) = files.locate(origin)?;
        edits.replace(call.span(), answer(call, spot, &self.program.crates[krate], path, before));
        Some(origin)
    }
}

/// The literal that a `line!()`, `column!()`, `file!()` or `module_path!()` gives. The call is in
/// the file at `path`, after the text `before`.
fn answer(call: Call, spot: Spot, krate: &Crate, path: &Path, before: &str) -> String {
    match call.name() {
        "line" => format!("{}u32", before.split('\n').count()),
        "column" => format!("{}u32", before.chars().rev().take_while(|&c| c != '\n').count() + 1),
        "file" => {
            let package_dir = krate.package.manifest_path.parent().map(|dir| dir.as_std_path());
            let mut dirs = [krate.working_dir.as_path()].into_iter().chain(package_dir);
            let relative = dirs.find_map(|dir| path.strip_prefix(dir).ok());
            format!("{:?}", relative.or(path.file_name().map(AsRef::as_ref)).unwrap_or(path))
        }
        _ => {
            let modules = Vec::from_iter(spot.ancestors().filter_map(Spot::module_name));
            format!("{:?}", modules.iter().rfold(krate.name(), |path, it| path + "::" + it.name()))
        }
    }
}
