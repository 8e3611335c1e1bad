//! The rustc command for one crate.

use crate::krate::{Dependency, is_program};
use crate::program::Program;
use ninebit_syntax::CrateId;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

/// Libraries to compile against in place of those that cargo built.
pub type Substitutes = BTreeMap<CrateId, PathBuf>;

/// Adds to a command from [`Rustc::command`](ninebit_toolchain::Rustc::command) what cargo gave
/// rustc for this crate, but with the `substitutes` for its dependencies.
pub fn crate_command(
    mut command: Command,
    program: &Program,
    id: CrateId,
    substitutes: &Substitutes,
) -> Command {
    let krate = &program.crates[id];
    let kind = match (is_program(krate.target), krate.is_proc_macro()) {
        (true, _) => "bin",
        (_, true) => "proc-macro",
        _ => "lib",
    };
    // A variable that the command already has is the judge's, and wins over the value that cargo
    // saw.
    let is_unset = |name: &String| {
        command.get_envs().all(|(set, value)| set != name.as_str() || value.is_none())
    };
    let variables = Vec::from_iter(krate.env.iter().filter(|(name, _)| is_unset(name)));
    command.current_dir(&krate.working_dir).envs(variables);
    command.args(["--cap-lints=allow", "--crate-type", kind, "--crate-name", &krate.name()]);
    command.args(krate.cfg.iter().map(|atom| format!("--cfg={atom}")));
    for Dependency { name, artifact, krate } in &krate.dependencies {
        let path = krate.and_then(|id| substitutes.get(&id)).unwrap_or(artifact);
        // Cargo may keep a library's metadata apart from its code.
        let metadata = Some(path.with_extension("rmeta")).filter(|it| it != path && it.exists());
        for file in [path].into_iter().chain(&metadata) {
            command.arg(format!("--extern={name}={}", file.display()));
        }
    }
    add_libraries(&mut command, program, program.aliases(id), substitutes);
    command
}

/// Lets the command name these crates, and find those that they depend on.
pub fn add_libraries(
    command: &mut Command,
    program: &Program,
    named: impl Iterator<Item = (String, CrateId)>,
    substitutes: &Substitutes,
) {
    for (name, id) in named {
        let path = substitutes.get(&id).unwrap_or(&program.crates[id].artifact);
        command.arg(format!("--extern={name}={}", path.display()));
    }
    let substitute_dirs = substitutes.values().filter_map(|path| path.parent());
    for dir in substitute_dirs.chain(program.library_dirs.iter().map(PathBuf::as_path)) {
        command.arg(format!("-Ldependency={}", dir.display()));
    }
}
