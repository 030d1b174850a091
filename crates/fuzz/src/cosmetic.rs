//! States as the fuzzer compares them: without the fields that the user has called cosmetic.

use retick_core::{Difference, State, Value, diff};
use std::sync::Arc;

/// The ends of paths, each as its names.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cosmetic(Arc<Vec<Vec<String>>>);

impl Cosmetic {
    pub fn add(&mut self, path: &str) {
        let names = path.replace("[]", "").split('.').map(str::to_owned).collect();
        Arc::make_mut(&mut self.0).push(names);
    }

    #[inline]
    pub fn checksum(&self, state: &impl State) -> u64 {
        if self.0.is_empty() { state.checksum() } else { self.describe(state).checksum() }
    }

    #[inline]
    pub fn fingerprint(&self, state: &impl State) -> u64 {
        if self.0.is_empty() { state.fingerprint() } else { self.checksum(state) }
    }

    pub fn describe(&self, state: &impl State) -> Value {
        let mut value = state.describe();
        if !self.0.is_empty() {
            self.prune(&mut value, &mut Vec::new());
        }
        value
    }

    pub fn diff<S: State>(&self, left: &S, right: &S) -> Vec<Difference> {
        if self.0.is_empty() {
            diff(left, right)
        } else {
            self.describe(left).diff(&self.describe(right))
        }
    }

    fn prune(&self, value: &mut Value, path: &mut Vec<String>) {
        match value {
            Value::List(items) => items.iter_mut().for_each(|item| self.prune(item, path)),
            Value::Record(fields) => fields.retain_mut(|(name, value)| {
                path.push(std::mem::take(name));
                let counts = !self.0.iter().any(|end| path.ends_with(end));
                if counts {
                    self.prune(value, path);
                }
                *name = path.pop().unwrap_or_default();
                counts
            }),
            _ => {}
        }
    }
}
