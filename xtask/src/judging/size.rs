//! A bundle's size, against what its judge takes.

use ninebit_bundler::{Output, Share};

/// What most judges take.
pub const USUAL_LIMIT: usize = 64 << 10;

/// If the bundle is over the limit, a message with what takes the room. `whose` comes before the limit.
pub fn excess(bundle: &Output, limit: usize, whose: &str) -> Option<String> {
    let size = Some(bundle.text.len()).filter(|&size| size > limit)?;
    let limit = match limit % 1024 {
        0 => format!("{} KB", limit / 1024),
        _ => format!("{limit} bytes"),
    };
    let mut message = format!("the bundle has {size} bytes, and {whose} source limit is {limit}");
    for library in bundle.libraries.iter().take(8) {
        let module = |module: &Share| format!("{} {}", module.name, module.bytes);
        let modules: Vec<String> = library.modules.iter().take(5).map(module).collect();
        message += &format!("\n{:>12} bytes: {}", library.bytes, library.name);
        if !modules.is_empty() {
            message += &format!(" ({})", modules.join(", "));
        }
    }
    let rest = size.saturating_sub(bundle.libraries.iter().map(|library| library.bytes).sum());
    Some(format!("{message}\n{rest:>12} bytes: the solution"))
}
