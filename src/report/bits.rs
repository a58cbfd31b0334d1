//! A required and an obtained value, bit by bit.

use kernels::{
    Constant, Scalar, Type,
    text::{Bits, Readable},
};
use maud::{Markup, html};

use super::text::visible;

/// The fields of a scalar, from the top, each with its mask.
fn fields(scalar: Scalar) -> Vec<(&'static str, u64)> {
    let Some(format) = scalar.format() else { return vec![("bits", scalar.mask())] };
    let padding = (1 << format.padding_bits()) - 1;
    let all =
        [("sign", format.sign_mask()), ("exponent", format.exponent_mask()), ("fraction", format.fraction_mask())];
    all.into_iter().chain((padding != 0).then_some(("padding", padding))).collect()
}

fn read(scalar: Scalar, text: &str) -> Option<u64> {
    let bits = match text {
        "true" | "false" => u64::from(text == "true"),
        _ => u64::from_str_radix(text.strip_prefix("0x")?, 16).ok()?,
    };
    (bits <= scalar.mask()).then_some(bits)
}

/// The two values of type `ty`, each given as raw bits, with the bits that differ marked.
pub(super) fn table(ty: &str, required: &str, obtained: &str) -> Markup {
    let scalar = ty.parse().ok().map(|ty: Type| ty.scalar);
    let values = scalar.and_then(|scalar| Some((scalar, read(scalar, required)?, read(scalar, obtained)?)));
    let Some((scalar, required, obtained)) = values else {
        return html! { p { "Required " code { (visible(required)) } ", obtained " code { (visible(obtained)) } } };
    };
    let (fields, differing) = (fields(scalar), required ^ obtained);
    html! {
        div.scroll { table.bits {
            tr {
                td.type { (scalar) }
                @for (name, mask) in &fields { th.differs[differing & mask != 0] scope="col" { (name) } }
                th scope="col" { "raw" }
                th scope="col" { "value" }
            }
            @for (label, bits) in [("required", required), ("obtained", obtained)] {
                @let value = Constant::splat(scalar, bits);
                tr class=(label) {
                    th scope="row" { (label) }
                    @for (name, mask) in &fields { td class={ "field " (name) } { (field(bits, *mask, differing)) } }
                    td.value { (Bits(value)) }
                    td.value { (Readable(value)) }
                }
            }
        } }
    }
}

fn field(bits: u64, mask: u64, differing: u64) -> Markup {
    html! {
        @for at in (0..u64::BITS).rev().filter(|at| mask >> at & 1 == 1) {
            @if differing >> at & 1 == 1 { mark { (bits >> at & 1) } } @else { (bits >> at & 1) }
        }
    }
}
