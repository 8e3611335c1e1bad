//! Stubs: what a method gets for a body if it must exist, nothing calls it, and room is short.
//!
//! A stub is a compile error once rustc makes code for a caller, also in a branch that a constant
//! rules out. So a body that is missed never fails at run time, and the error has the stub's number.

use crate::study::UnitId;
use ninebit_program::{Files, Result};
use ninebit_syntax::{Edits, Source, flatten, names};
use ninebit_toolchain::Finding;
use std::collections::{BTreeSet, HashSet};

/// What a stub calls until the crates are joined. Only then is a name for that function chosen
/// which no other code has.
const PLACEHOLDER: &str = "__ninebit_stub";

const DEFINITION: &str = "
// NAME() stands for a body that this program never runs. A call of such a method does not compile.
fn NAME<const N: u32>() -> ! {
	struct Body<const N: u32>;
	impl<const N: u32> Body<N> {
		const KEPT: () = ::core::panic!(\"this body was left out of the bundle\");
	}
	let () = Body::<N>::KEPT;
	loop {}
}
";

/// The methods that have a stub, by its number.
#[derive(Default)]
pub struct Stubs(Vec<UnitId>);

impl Stubs {
    /// Returns a stub for the body of `method`, with a new number in it.
    pub fn add(&mut self, method: UnitId) -> String {
        self.0.push(method);
        format!("{{ {PLACEHOLDER}::<{}>() }}", self.0.len() - 1)
    }

    /// Appends the function that the stubs call, and puts its name into them.
    pub fn define(&self, bundle: Source, files: &Files) -> Result<Source> {
        if self.0.is_empty() {
            return Ok(bundle);
        }
        let tokens = files.lex(&bundle)?;
        let mut edits = Edits::default();
        let taken = HashSet::<&str>::from_iter(names(&tokens));
        let mut name = "left_out".to_owned();
        while taken.contains(&*name) {
            name += "_";
        }
        for token in flatten(&tokens).filter(|token| token.is(PLACEHOLDER)) {
            edits.replace(token.span.clone(), format!("crate::{name}"));
        }
        let definition = Source::glue(format!("\n{}", DEFINITION.replace("NAME", &name)));
        Ok(Source::join([bundle.edited(edits).trimmed(), definition]))
    }

    /// The methods whose stubs some code calls. Each such call is one of the `errors`, which has
    /// the stub's number as in `Body::<3>::KEPT`.
    pub fn reached(&self, errors: &[Finding]) -> BTreeSet<UnitId> {
        let texts = errors.iter().flat_map(|error| [&error.message, &error.details]);
        let numbers = texts.filter_map(|text| text.split_once(">::KEPT")?.0.rsplit_once("::<"));
        numbers
            .filter_map(|(_, number)| self.0.get(number.parse::<usize>().ok()?))
            .copied()
            .collect()
    }
}
