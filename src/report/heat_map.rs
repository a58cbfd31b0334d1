//! Coverage by operation and type.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use kernels::{Form, Op, Scalar, Shape};
use maud::{Markup, html};

use super::text::{grouped, share, visible};
use crate::TargetSummary;

/// The whole percentage at which each shade starts, and its label.
const SHADES: [(usize, &str); 5] = [(0, "none"), (1, "under 50%"), (50, "50–79%"), (80, "80–99%"), (100, "all")];

/// The cells of coverage that were reached, and those that there are.
#[derive(Clone, Copy, Default)]
struct Square {
    reached: usize,
    cells: usize,
}

impl Square {
    /// 0 and 100 only when it is exactly that.
    fn percent(self) -> usize {
        (100 * self.reached / self.cells.max(1)).max(usize::from(self.reached > 0))
    }
}

/// The column and row of a form: its operation with any predicate, and the type that its mnemonic names first.
fn square_of(form: Form) -> (Op, Scalar) {
    let op = if let Op::Cmp(_) = form.op { Op::Cmp(Default::default()) } else { form.op };
    (op, if let Shape::Test(_) = form.op.shape() { form.source.scalar } else { form.ty.scalar })
}

pub(super) fn section(targets: &[TargetSummary]) -> Markup {
    let targets = targets.iter().filter(|target| target.coverage.cells().1 > 0).collect_vec();
    html! {
        @if !targets.is_empty() {
            section #coverage {
                h2 { "Coverage" }
                p.lead {
                    "Of the classes of value that each operation can meet under each of its lowerings, the percentage "
                    "that reached a judged result. A blank is unsupported or was not asked for."
                }
                p.legend { @for (at, (_, label)) in SHADES.iter().enumerate() { span { i class={ "shade" (at) } {} (label) } } }
                @for (at, target) in targets.iter().enumerate() {
                    @let (reached, cells) = target.coverage.cells();
                    details.map open[at < 2] {
                        summary {
                            code.title { (visible(&target.target)) }
                            span.aside { (share(reached as u64, cells as u64)) " of " (grouped(cells as u64)) " cells" }
                        }
                        div.scroll { (map(target)) }
                    }
                }
            }
        }
    }
}

fn map(target: &TargetSummary) -> Markup {
    let mut squares = BTreeMap::<_, Square>::new();
    for (form, reached, cells) in target.coverage.by_form() {
        let square = squares.entry(square_of(form)).or_default();
        *square = Square { reached: square.reached + reached, cells: square.cells + cells };
    }
    let ops: BTreeSet<_> = squares.keys().map(|&(op, _)| op).collect();
    let scalars = Scalar::all().filter(|&scalar| squares.keys().any(|key| key.1 == scalar));
    html! {
        table.heat {
            tr { td {} @for op in &ops { th scope="col" { span { (op.name()) } } } }
            @for scalar in scalars {
                tr {
                    th scope="row" { (scalar) }
                    @for &op in &ops {
                        @if let Some(square) = squares.get(&(op, scalar)) {
                            @let percent = square.percent();
                            @let shade = SHADES.iter().rposition(|shade| shade.0 <= percent).unwrap_or(0);
                            td class={ "shade" (shade) } title={ (op.name()) "." (scalar) ": " (square.reached) " of " (square.cells) " cells" } {
                                @if percent < 100 { (percent) }
                            }
                        } @else { td {} }
                    }
                }
            }
        }
    }
}
