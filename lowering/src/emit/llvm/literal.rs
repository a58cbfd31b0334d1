//! Constants, as every version of LLVM reads them.

use itertools::Itertools;
use kernels::{Constant, Format, Scalar, Type, ll::Ty};

/// The constant, without its type.
pub fn literal(constant: &Constant) -> String {
    let scalar = constant.ty().scalar;
    match constant.elements() {
        &[bits] => element(scalar, bits),
        elements => {
            let ty = Ty::from(Type::from(scalar));
            format!("<{}>", elements.iter().map(|&bits| format!("{ty} {}", element(scalar, bits))).format(", "))
        }
    }
}

fn element(scalar: Scalar, bits: u64) -> String {
    let Scalar::Float(format) = scalar else {
        return match scalar {
            Scalar::Bool => (bits != 0).to_string(),
            _ => (Scalar::Signed(scalar.bits() as u8).extend(bits) as i64).to_string(),
        };
    };
    let double = as_double(format, bits);
    // LLVM takes a decimal only if it is exact, which the shortest one that names the same double is.
    let decimal = format!("{:?}", f64::from_bits(double));
    match format {
        _ if decimal.len() <= 8 && decimal.contains('.') && !decimal.contains('e') => decimal,
        Format::F16 => format!("0xH{bits:04X}"),
        Format::Bf16 => format!("0xR{bits:04X}"),
        _ => format!("0x{double:016X}"),
    }
}

/// The double with the same value. Unlike a conversion, this leaves a NaN signalling.
fn as_double(format: Format, bits: u64) -> u64 {
    const WIDE: Format = Format::F64;
    if format == WIDE {
        return bits;
    }
    let sign = if format.is_negative(bits) { WIDE.sign_mask() } else { 0 };
    let fraction = (bits & format.fraction_mask()) << (WIDE.fraction_bits() - format.fraction_bits());
    let field = ((bits & format.exponent_mask()) >> format.exponent_shift()) as i32;
    // A subnormal is shifted until its top bit is the implicit one.
    let shift = if field == 0 { fraction.leading_zeros() - WIDE.exponent_bits() } else { 0 };
    let exponent = (field.max(1) - shift as i32 - format.bias() + WIDE.bias()) as u64;
    sign | match () {
        () if format.is_zero(bits) => 0,
        () if !format.is_finite(bits) => WIDE.infinity() | fraction,
        () => exponent << WIDE.exponent_shift() | fraction << shift & WIDE.fraction_mask(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_keep_every_bit() {
        let f32s = [0x3fc0_0000, 0x8000_0000, 0x3dcc_cccd, 0x0000_0001, 0x807f_ffff, 0x7f80_0000, 0xffa0_0001];
        assert_eq!(
            f32s.map(|bits| element(Scalar::Float(Format::F32), bits)),
            [
                "1.5",
                "-0.0",
                "0x3FB99999A0000000",
                "0x36A0000000000000",
                "0xB80FFFFFC0000000",
                "0x7FF0000000000000",
                "0xFFF4000020000000"
            ]
        );
        assert_eq!(
            literal(&Constant::from_fn(Scalar::Float(Format::F16).times(2), |at| [1, 0xc000][at])),
            "<half 0xH0001, half -2.0>"
        );
    }
}
