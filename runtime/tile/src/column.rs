//! The values of one register.

use crate::TILE;
use std::cell::RefCell;

/// One value per thread, aligned so that no vector straddles a cache line.
#[repr(align(64))]
pub struct Column(pub [u64; TILE]);

thread_local! {
    /// The columns of earlier launches. Allocating aligned memory afresh is a large part of a short launch.
    static SPARE: RefCell<Vec<Box<Column>>> = const { RefCell::new(Vec::new()) };
}

impl Column {
    /// A column that holds anything.
    pub fn new() -> Box<Self> {
        SPARE.with_borrow_mut(Vec::pop).unwrap_or_else(|| Box::new(Self([0; TILE])))
    }

    /// Keeps `columns` for [`Self::new`], in place of those that were kept before.
    pub fn recycle(columns: impl Iterator<Item = Box<Self>>) {
        SPARE.set(columns.collect());
    }
}
