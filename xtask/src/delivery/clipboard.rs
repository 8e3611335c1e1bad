//! The clipboard, through the system's own tool. On Linux that tool stays to serve the text
//! after we exit, which a library in this process could not.

use anyhow::{Context, Result, bail, ensure};
use std::io::{ErrorKind, Read, Seek, Write};
use std::process::{Command, Stdio};

pub fn copy(text: &str) -> Result<()> {
    let tools = tools();
    ensure!(!tools.is_empty(), "there is no display: neither WAYLAND_DISPLAY nor DISPLAY is set");
    let mut failures = Vec::new();
    for tool in &tools {
        // Files, not pipes: a tool that stays in the background would hold a pipe open.
        let mut input = tempfile::tempfile()?;
        let mut errors = tempfile::tempfile()?;
        input.write_all(&encode(text, tool[0]))?;
        input.rewind()?;
        let mut command = Command::new(tool[0]);
        command
            .args(&tool[1..])
            .env("LC_ALL", "en_US.UTF-8")
            .stdin(input)
            .stdout(Stdio::null())
            .stderr(errors.try_clone()?);
        // In a group of its own, the tool outlasts a round of `--watch`.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        match command.status() {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Ok(status) if status.success() => return Ok(()),
            outcome => {
                let status = outcome.context(tool[0])?;
                let mut message = String::new();
                errors.rewind().and_then(|()| errors.read_to_string(&mut message))?;
                failures.push(format!("{} failed ({status}): {}", tool[0], message.trim()));
            }
        }
    }
    ensure!(failures.is_empty(), failures.join("; "));
    bail!("install {}", tools.iter().map(|tool| tool[0]).collect::<Vec<_>>().join(" or "))
}

fn tools() -> Vec<&'static [&'static str]> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let all: [(bool, &[&str]); 6] = [
        (cfg!(windows), &["clip.exe"]),
        (cfg!(target_os = "macos"), &["pbcopy"]),
        (is_set("WSL_DISTRO_NAME"), &["clip.exe"]),
        (is_set("WAYLAND_DISPLAY"), &["wl-copy"]),
        (is_set("DISPLAY"), &["xclip", "-selection", "clipboard"]),
        (is_set("DISPLAY"), &["xsel", "--clipboard", "--input"]),
    ];
    all.into_iter().filter_map(|(applies, tool)| applies.then_some(tool)).collect()
}

/// `clip.exe` reads UTF-8 in the console's code page, but recognises UTF-16.
fn encode(text: &str, tool: &str) -> Vec<u8> {
    if tool == "clip.exe" {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else {
        text.into()
    }
}
