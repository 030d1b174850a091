//! What every page has in common: the renderer's script, and the JSON that it draws.

pub mod drawing;
mod inline;

pub(crate) use inline::modules;
pub use inline::{Module, json, script};
