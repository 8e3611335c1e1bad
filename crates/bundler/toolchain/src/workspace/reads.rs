//! Which files and folders a run of cargo has read for a package.

use crate::inputs::Inputs;
use cargo_metadata::{Artifact, BuildScript, Message, Package};
use std::path::{Path, PathBuf};

/// rustc names files from the workspace's `root`.
pub fn read_for(package: &Package, messages: &[Message], root: &Path) -> Vec<PathBuf> {
    let paths = messages.iter().flat_map(|message| match message {
        Message::CompilerArtifact(it) if it.package_id == package.id => read_by_rustc(it),
        Message::BuildScriptExecuted(it) if it.package_id == package.id => {
            read_by_script(it, dir_of(package))
        }
        _ => Vec::new(),
    });
    paths.map(|path| root.join(path)).collect()
}

pub fn dir_of(package: &Package) -> &Path {
    package.manifest_path.as_std_path().parent().unwrap_or(Path::new(""))
}

fn read_by_rustc(artifact: &Artifact) -> Vec<PathBuf> {
    let mut outputs = Vec::from_iter(artifact.filenames.iter().map(PathBuf::from));
    // Cargo reports a build script under another name than rustc gave it, in a folder of its own.
    if artifact.target.is_custom_build()
        && let Some(Ok(siblings)) = outputs.first().and_then(|it| it.parent()).map(Path::read_dir)
    {
        outputs = siblings.flatten().map(|entry| entry.path()).collect();
    }
    outputs.iter().flat_map(|output| Inputs::beside(output)).flat_map(|it| it.files).collect()
}

/// What the script has declared, or else its whole package, as for cargo.
fn read_by_script(script: &BuildScript, package_dir: &Path) -> Vec<PathBuf> {
    let printed = std::fs::read(script.out_dir.with_file_name("output")).unwrap_or_default();
    let printed = String::from_utf8_lossy(&printed);
    let instructions = printed.lines().filter_map(|line| line.strip_prefix("cargo:"));
    let paths =
        instructions.filter_map(|it| it.trim_start_matches(':').strip_prefix("rerun-if-changed="));
    let declared = Vec::from_iter(paths.map(|path| package_dir.join(path.trim_end())));
    if declared.is_empty() { vec![package_dir.into()] } else { declared }
}
