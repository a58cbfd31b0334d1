//! Maps thousands of short-lived registers to a few columns, so that a tile stays in cache.
//!
//! Each register keeps its column over one span of the step list. Threads that wait at a later step are safe, because
//! the machine always runs the earliest step, and a span covers every loop that may carry the register's value.

use crate::program::{Action, Allocation, EXIT, Step};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// An inclusive range of times. Step `s` reads at `2s` and writes at `2s + 1`, so a result may replace a source.
#[derive(Clone, Copy)]
struct Span {
    first: usize,
    last: usize,
}

/// Gives a column to each register, whose bits are in `widths`, or returns `None` if too many are live at once.
pub fn allocate(steps: &[Step], widths: Vec<u8>) -> Option<Allocation> {
    let registers = widths.len();
    let spans = spans(steps, registers);
    let mut order: Vec<(Span, usize)> = spans.into_iter().zip(0..).filter_map(|(span, r)| Some((span?, r))).collect();
    order.sort_by_key(|(span, _)| span.first);

    let mut allocation = Allocation { columns: 0, column_of: vec![0; registers], widths };
    let mut busy = BinaryHeap::new();
    let mut free = Vec::new();
    for (span, register) in order {
        while let Some(&Reverse((last, column))) = busy.peek()
            && last < span.first
        {
            busy.pop();
            free.push(column);
        }
        let column = match free.pop() {
            Some(column) => column,
            None => {
                allocation.columns += 1;
                u16::try_from(allocation.columns - 1).ok()?
            }
        };
        allocation.column_of[register] = column;
        busy.push(Reverse((span.last, column)));
    }
    Some(allocation)
}

/// The span of each register that is used.
fn spans(steps: &[Step], registers: usize) -> Vec<Option<Span>> {
    let mut spans = vec![None; registers];
    for (at, step) in steps.iter().enumerate() {
        let reads = step.sources.iter().map(|&source| (source, 2 * at));
        for (register, time) in reads.chain(step.result.map(|result| (result, 2 * at + 1))) {
            spans[register.index()].get_or_insert(Span { first: time, last: time }).last = time;
        }
    }

    let loops = loops(steps);
    if loops.is_empty() {
        return spans;
    }
    let loop_at = |time| loops.get(loops.partition_point(|span| span.last < time)).filter(|span| span.first <= time);
    let block_of = blocks(steps);
    for span in spans.iter_mut().flatten() {
        // A value that is made and used up within one block never crosses a branch.
        let starts_with_write = span.first % 2 == 1;
        if !(starts_with_write && block_of[span.first / 2] == block_of[span.last / 2]) {
            span.first = loop_at(span.first).map_or(span.first, |outer| outer.first);
            span.last = loop_at(span.last).map_or(span.last, |outer| outer.last);
        }
    }
    spans
}

/// The position and target of each branch.
fn branches(steps: &[Step]) -> impl Iterator<Item = (usize, usize)> {
    steps.iter().enumerate().filter_map(|(at, step)| match step.action {
        Action::Branch { target, .. } if target != EXIT => Some((at, target)),
        _ => None,
    })
}

/// The spans of the backward branches, in order, merged where they overlap.
fn loops(steps: &[Step]) -> Vec<Span> {
    let mut loops: Vec<Span> = Vec::new();
    for (at, target) in branches(steps).filter(|(at, target)| target <= at) {
        let mut span = Span { first: 2 * target, last: 2 * at + 1 };
        while let Some(inner) = loops.pop_if(|inner| inner.last >= span.first) {
            span.first = span.first.min(inner.first);
        }
        loops.push(span);
    }
    loops
}

/// The number of each step's basic block.
fn blocks(steps: &[Step]) -> Vec<usize> {
    let mut blocks = vec![0; steps.len() + 1];
    for (at, target) in branches(steps) {
        blocks[at + 1] = 1;
        blocks[target] = 1;
    }
    for at in 1..blocks.len() {
        blocks[at] += blocks[at - 1];
    }
    blocks
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_chain_of_registers_shares_one_column() {
        let chain: String = (1..1000).map(|n| format!("add.u32 r{n}, r{0}, r{0};", n - 1)).collect();
        let text =
            format!(".version 7.0 .target sm_80 .entry main {{ .reg .u32 r<1000>; L: mov.u32 r0, 1; {chain} bra L; }}");
        assert_eq!(crate::parse::entries(&text, None).unwrap()["main"].allocation.columns, 1);
    }
}
