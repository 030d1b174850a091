//! What every page has in common: the renderer's script, and the JSON that it draws.

pub mod drawing;
pub mod film;
mod inline;
pub mod offline;

pub(crate) use inline::modules;
pub use inline::{Module, json, script};
