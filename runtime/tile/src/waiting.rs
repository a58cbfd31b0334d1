//! Which threads run next.

use crate::Mask;

/// The threads that wait at each step. Running the earliest first makes threads that part at a branch join again at
/// the first step that they have in common.
pub struct Waiting(Vec<(usize, Mask)>);

impl Waiting {
    /// `threads`, all at step 0.
    pub fn at_start(threads: Mask) -> Self {
        Self(vec![(0, threads)])
    }

    /// Makes `threads` wait at step `at`.
    pub fn add(&mut self, at: usize, threads: Mask) {
        match self.0.binary_search_by(|(position, _)| at.cmp(position)) {
            Ok(index) => self.0[index].1 = self.0[index].1.with(threads),
            Err(index) if !threads.is_empty() => self.0.insert(index, (at, threads)),
            Err(_) => {}
        }
    }

    /// The earliest step at which threads wait.
    pub fn earliest(&self) -> Option<usize> {
        self.0.last().map(|&(at, _)| at)
    }

    /// Removes the earliest step and its threads.
    pub fn pop(&mut self) -> Option<(usize, Mask)> {
        self.0.pop()
    }
}
