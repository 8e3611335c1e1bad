//! What `board!` defines, against a reference on coordinates.
#![deny(warnings)]

mod lines;
mod names;
mod reference;
mod shapes;
