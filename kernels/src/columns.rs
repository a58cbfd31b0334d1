//! The inputs or results of a kernel over many lanes.

use std::ops::{Index, IndexMut, Range};

use crate::{Constant, Type};

/// A table of bits, with a column for each element of each parameter or result, and a row for each lane.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Columns {
    lanes: usize,
    columns: Vec<Vec<u64>>,
}

impl Columns {
    /// A table of these columns, each `lanes` long.
    pub fn new(lanes: usize, columns: Vec<Vec<u64>>) -> Self {
        assert!(columns.iter().all(|column| column.len() == lanes), "columns differ in length");
        Self { lanes, columns }
    }

    /// A table with `width` columns and no lane.
    pub fn empty(width: usize) -> Self {
        Self::new(0, vec![Vec::new(); width])
    }

    /// A table with one lane.
    pub fn single(values: &[Constant]) -> Self {
        Self::new(1, values.iter().flat_map(Constant::elements).map(|&bits| vec![bits]).collect())
    }

    /// The number of lanes.
    pub fn lanes(&self) -> usize {
        self.lanes
    }

    /// The columns.
    pub fn columns(&self) -> &[Vec<u64>] {
        &self.columns
    }

    /// Appends a lane.
    pub fn push(&mut self, values: &[Constant]) {
        let elements = values.iter().flat_map(Constant::elements);
        self.columns.iter_mut().zip(elements).for_each(|(column, &bits)| column.push(bits));
        self.lanes += 1;
    }

    /// Appends the lanes of a table that is as wide.
    pub fn append(&mut self, other: Self) {
        if self.lanes == 0 {
            return *self = other;
        }
        self.columns.iter_mut().zip(&other.columns).for_each(|(column, more)| column.extend(more));
        self.lanes += other.lanes;
    }

    /// The elements of one lane.
    pub fn row(&self, lane: usize) -> Vec<u64> {
        self.columns.iter().map(|column| column[lane]).collect()
    }

    /// One lane, as values of `types`.
    pub fn values(&self, lane: usize, types: &[Type]) -> Vec<Constant> {
        let mut columns = self.columns.iter();
        types.iter().map(|&ty| Constant::from_fn(ty, |_| columns.next().map_or(0, |column| column[lane]))).collect()
    }

    /// The table of a range of lanes.
    pub fn slice(&self, lanes: Range<usize>) -> Self {
        Self { lanes: lanes.len(), columns: self.columns.iter().map(|column| column[lanes.clone()].to_vec()).collect() }
    }

    /// The table of just these lanes.
    pub fn gather(&self, lanes: impl ExactSizeIterator<Item = usize> + Clone) -> Self {
        let columns = self.columns.iter().map(|column| lanes.clone().map(|lane| column[lane]).collect());
        Self { lanes: lanes.len(), columns: columns.collect() }
    }
}

impl Index<usize> for Columns {
    type Output = [u64];

    fn index(&self, column: usize) -> &[u64] {
        &self.columns[column]
    }
}

impl IndexMut<usize> for Columns {
    fn index_mut(&mut self, column: usize) -> &mut [u64] {
        &mut self.columns[column]
    }
}
