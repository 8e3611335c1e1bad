//! A unit: a piece of a crate that can be removed by itself.

use ninebit_syntax::{CrateId, Predicate, Span};

ninebit_syntax::id_type! {
    /// A unit within its crate.
    UnitIndex
}

impl UnitIndex {
    /// The crate's root module.
    pub const ROOT: UnitIndex = UnitIndex(0);
}

/// A unit of any crate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnitId {
    pub krate: CrateId,
    pub unit: UnitIndex,
}

impl UnitId {
    pub fn root(krate: CrateId) -> UnitId {
        UnitId { krate, unit: UnitIndex::ROOT }
    }
}

#[derive(PartialEq)]
pub enum Role {
    /// A module, or a `const _: () = { .. };` that holds only items.
    Module,
    Trait,
    /// A struct, enum or union.
    Data,
    Alias,
    /// A constant or a static.
    Value,
    Function {
        body: Option<Span>,
        /// Whether its callers need only its signature, and its body is longer than a stub.
        can_be_stubbed: bool,
    },
    Macro,
    /// An impl with no trait, or an extern block. Either stays only if one of its members does.
    InherentImpl,
    /// A trait impl, or one trait of a `#[derive]`. The unit's name is the trait's.
    TraitImpl(Header),
    /// One leaf of a `use`, or an `extern crate`. The unit's name is the one that it gives.
    Import(Import),
    /// A macro call or a block that is not taken apart.
    Opaque,
}

/// The header of a trait impl.
#[derive(PartialEq)]
pub struct Header {
    /// The trait and the type, without the impl's parameters and bounds. A derive has none.
    pub span: Option<Span>,
    /// The trait's arguments.
    pub arguments: Span,
    /// A word for each type in the header: its name, or else its [shape](super::shapes()). The
    /// impl's own parameters have none.
    pub types: Vec<String>,
}

#[derive(PartialEq)]
pub struct Import {
    pub is_public: bool,
    /// Whether it gives names other than its own: a glob, or a `#[macro_use]` crate.
    pub is_open: bool,
    pub path: Vec<String>,
    /// In a `use`, the offset of the path's last name, where rustc reports what it leads to.
    pub end: Option<usize>,
}

pub struct Unit {
    pub role: Role,
    pub name: String,
    pub span: Span,
    /// An offset that identifies the unit: that of its name, or else of its keyword. For one name
    /// of a `use`, it is the end of that name's path.
    pub anchor: usize,
    /// The span to delete to remove the unit, with its comments. All traits of one `derive` have
    /// the span of that attribute, and all names of one `use` that of the whole `use`.
    pub removal: Span,
    pub parent: Option<UnitIndex>,
    pub children: Vec<UnitIndex>,
    /// The predicates of its `cfg` attributes.
    pub cfgs: Vec<Predicate>,
    /// Whether it has an attribute such as `#[no_mangle]`.
    pub is_for_linker: bool,
    /// Whether it is a function or a constant with a trait impl inside. Such an impl applies to
    /// the whole program.
    pub holds_impl: bool,
    /// For a macro or a call of one, the names of the items that it may make.
    pub declares: Vec<String>,
}
