//! A bundle's size, against what its judge takes.

use ninebit_bundler::{Output, Share};

/// What most judges take.
pub const USUAL_LIMIT: usize = 64 << 10;

/// Where rand's versions have the cipher of their `StdRng`.
const STD_RNG_CRATES: [&str; 2] = ["rand_chacha", "chacha20"];

/// If the bundle is over the limit, a message that tells what takes the room. `whose` is the word
/// for the limit's owner, such as "the judge's".
pub fn excess(bundle: &Output, limit: usize, whose: &str) -> Option<String> {
    let size = bundle.text.len();
    if size <= limit {
        return None;
    }
    let shown_limit = match limit % 1024 {
        0 => format!("{} KB", limit / 1024),
        _ => format!("{limit} bytes"),
    };
    let mut message =
        format!("the bundle has {size} bytes, and {whose} source limit is {shown_limit}");
    for library in bundle.libraries.iter().take(8) {
        let module = |module: &Share| format!("{} {}", module.name, module.bytes);
        let modules: Vec<String> = library.modules.iter().take(5).map(module).collect();
        message += &format!("\n{:>12} bytes: {}", library.bytes, library.name);
        if !modules.is_empty() {
            message += &format!(" ({})", modules.join(", "));
        }
    }
    let rest = size.saturating_sub(bundle.libraries.iter().map(|library| library.bytes).sum());
    message += &format!("\n{rest:>12} bytes: the solution");
    let helps = remedies(bundle, size - limit).into_iter().map(|it| format!("\n  help: {it}"));
    Some(message + &String::from_iter(helps))
}

/// What would make the bundle smaller. The solution's modules count if they make up the `excess`.
fn remedies(bundle: &Output, excess: usize) -> Vec<String> {
    let pins = bundle.avoidable_crates.iter().map(|it| format!("{}; {}", it.cause, it.way_out));
    let mut remedies = Vec::from_iter(pins);
    if bundle.libraries.iter().any(|library| STD_RNG_CRATES.contains(&library.name.as_str())) {
        remedies.push(
            "rand's `StdRng` and its thread's generator bring a whole cipher along; use a small \
             generator, such as its `SmallRng` with `seed_from_u64`, or an xorshift of your own"
                .into(),
        );
    }
    let in_modules: usize = bundle.own_modules.iter().map(|module| module.bytes).sum();
    if let Some(Share { name, bytes, .. }) = bundle.own_modules.first()
        && in_modules >= excess
    {
        remedies.push(format!(
            "`mod {name}` has {bytes} bytes, and a module of the solution is not pruned; make a \
             crate of your library and depend on that, and only what you use is kept"
        ));
    }
    remedies
}
