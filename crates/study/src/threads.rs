//! The threads that matches are played on.

use crate::{Error, Options};
use rayon::prelude::*;
use std::sync::Mutex;

/// As many threads as [`Options::jobs`] asks for.
pub struct Threads(rayon::ThreadPool);

impl Threads {
    /// Starts them.
    pub fn new(options: &Options) -> Result<Threads, Error> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(options.jobs.unwrap_or(0));
        pool.build().map(Threads).map_err(Error::new)
    }

    pub(crate) fn count(&self) -> usize {
        self.0.current_num_threads()
    }

    /// What `work` gives for each item, in their order. `work` may share out work of its own.
    pub fn map<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let results = Vec::from_iter(items.iter().map(|_| Mutex::new(None)));
        self.for_each(items.len(), &|place| {
            let result = work(&items[place]);
            *results[place].lock().expect("only this thread locks it") = Some(result);
        });
        let take = |result: Mutex<_>| result.into_inner().ok().flatten().expect("all work is done");
        results.into_iter().map(take).collect()
    }

    /// This is not generic, so rayon is not compiled again for each game.
    fn for_each(&self, count: usize, work: &(dyn Fn(usize) + Sync)) {
        self.0.install(|| (0..count).into_par_iter().with_max_len(1).for_each(work));
    }
}
