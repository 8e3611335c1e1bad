//! Writing a file in one step.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

/// Leaves the old file or the new one, whenever it is stopped.
pub fn write_atomically(path: &Path, content: &[u8]) -> io::Result<()> {
    match fs::metadata(path) {
        // A device or a pipe is written to, not replaced.
        Ok(existing) if !existing.is_file() => return fs::write(path, content),
        Ok(existing) if existing.permissions().readonly() => {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        _ => {}
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let dir = path.parent().unwrap_or(&path);
    fs::create_dir_all(dir)?;
    let mut file = tempfile::Builder::new().make_in(dir, |path| File::create_new(path))?;
    file.write_all(content)?;
    if let Ok(old) = fs::metadata(&path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.persist(&path)?;
    Ok(())
}
