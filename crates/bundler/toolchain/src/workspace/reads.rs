//! Which files and folders a run of cargo has read for a package.

use crate::inputs::Inputs;
use cargo_metadata::{Artifact, BuildScript, Message, Package};
use std::path::{Path, PathBuf};

/// The file beside a build script's `OUT_DIR` that has what the script printed. Cargo 1.100 and
/// later use the first name, and older ones the second.
const PRINTED_FILES: [&str; 2] = ["run/stdout", "output"];

/// The files and folders that cargo's build has read for a package, or `None` if they cannot all be
/// found out. rustc gives paths relative to the workspace's `root`.
pub fn read_for(package: &Package, messages: &[Message], root: &Path) -> Option<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for message in messages {
        match message {
            Message::CompilerArtifact(it) if it.package_id == package.id => {
                paths.extend(read_by_rustc(it)?);
            }
            Message::BuildScriptExecuted(it) if it.package_id == package.id => {
                paths.extend(read_by_script(it, dir_of(package))?);
            }
            _ => {}
        }
    }
    Some(paths.into_iter().map(|path| root.join(path)).collect())
}

pub fn dir_of(package: &Package) -> &Path {
    package.manifest_path.as_std_path().parent().unwrap_or(Path::new(""))
}

fn read_by_rustc(artifact: &Artifact) -> Option<Vec<PathBuf>> {
    let mut outputs = Vec::from_iter(artifact.filenames.iter().map(PathBuf::from));
    // Cargo reports a build script under another name than rustc gave it, in a folder of its own.
    if artifact.target.is_custom_build()
        && let Some(Ok(siblings)) = outputs.first().and_then(|it| it.parent()).map(Path::read_dir)
    {
        outputs = siblings.flatten().map(|entry| entry.path()).collect();
    }
    let lists = Vec::from_iter(outputs.iter().flat_map(|output| Inputs::beside(output)));
    (!lists.is_empty()).then(|| lists.into_iter().flat_map(|list| list.files).collect())
}

/// The paths that a build script has named with `rerun-if-changed`. If it has named none, all of
/// its package counts, as it does for cargo.
fn read_by_script(script: &BuildScript, package_dir: &Path) -> Option<Vec<PathBuf>> {
    let read = |place| std::fs::read(script.out_dir.with_file_name(place)).ok();
    let printed = PRINTED_FILES.into_iter().find_map(read)?;
    let printed = String::from_utf8_lossy(&printed);
    let instructions = printed.lines().filter_map(|line| line.strip_prefix("cargo:"));
    let paths =
        instructions.filter_map(|it| it.trim_start_matches(':').strip_prefix("rerun-if-changed="));
    let declared = Vec::from_iter(paths.map(|path| package_dir.join(path.trim_end())));
    Some(if declared.is_empty() { vec![package_dir.into()] } else { declared })
}
