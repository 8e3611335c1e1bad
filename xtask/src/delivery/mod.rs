//! Handing a bundle over: its [`header`], a look for [`leftovers`], its [`destination`], the
//! [`shelf`] that most bundles go on, and the [`clipboard`].

pub mod clipboard;
pub mod destination;
pub mod header;
pub mod leftovers;
pub mod shelf;
