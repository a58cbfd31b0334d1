//! The types of LLVM IR, and how they lie in memory.

use std::fmt;

use itertools::Itertools;

use crate::{Format, Scalar, Type};

/// A type of LLVM IR. It prints as IR.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    /// `void`.
    Void,
    /// An integer of this many bits. In a [`Signature`](super::Signature) they are 1, 8, 16, 32 or 64.
    Int(u32),
    /// `half`, `bfloat`, `float` or `double`.
    Float(Format),
    /// `<N x T>`, of integers or floats.
    Vector(u32, Box<Ty>),
    /// `[N x T]`.
    Array(u32, Box<Ty>),
    /// `{ T, ... }`.
    Struct(Vec<Ty>),
    /// A pointer, as the file spells it: `ptr addrspace(1)` or `float addrspace(1)*`.
    Pointer(String),
}

pub(super) const FLOATS: [(&str, Format); 4] =
    [("half", Format::F16), ("bfloat", Format::Bf16), ("float", Format::F32), ("double", Format::F64)];

impl Ty {
    /// The type of the language that holds an integer or float. An integer of an odd width is held in the next wider.
    pub fn scalar(&self) -> Option<Scalar> {
        match *self {
            Self::Int(1) => Some(Scalar::Bool),
            Self::Int(bits @ ..=64) => Some(Scalar::Unsigned(bits.next_power_of_two().max(8) as u8)),
            Self::Float(format) => Some(Scalar::Float(format)),
            _ => None,
        }
    }

    /// The address space of a pointer.
    pub fn address_space(&self) -> Option<u32> {
        let Self::Pointer(text) = self else { return None };
        let last = text.trim_end_matches('*').strip_suffix(')').and_then(|text| text.rsplit_once("addrspace("));
        Some(last.and_then(|(_, number)| number.parse().ok()).unwrap_or(0))
    }

    /// Its alignment in bytes. That of a vector is its size, rounded up to a power of two.
    pub fn align(&self) -> u64 {
        match self {
            Self::Void => 1,
            Self::Int(_) | Self::Float(_) | Self::Pointer(_) => {
                self.scalar().map_or(64, Scalar::bits).div_ceil(8).into()
            }
            Self::Vector(len, element) => (u64::from(*len) * element.size()).next_power_of_two(),
            Self::Array(_, element) => element.align(),
            Self::Struct(fields) => fields.iter().map(Self::align).max().unwrap_or(1),
        }
    }

    /// The distance in bytes between neighbours in an array. An `i1` takes a byte, in a vector too.
    pub fn size(&self) -> u64 {
        match self {
            Self::Void | Self::Array(..) | Self::Struct(_) => {
                self.parts().last().map_or(0, |(offset, part)| offset + part.size()).next_multiple_of(self.align())
            }
            _ => self.align(),
        }
    }

    /// The elements or fields, each with its offset in bytes.
    pub fn parts(&self) -> impl Iterator<Item = (u64, &Ty)> {
        let (parts, times): (&[Ty], _) = match self {
            Self::Vector(len, element) | Self::Array(len, element) => (std::slice::from_ref(element), *len as usize),
            Self::Struct(fields) => (fields, 1),
            _ => (&[], 0),
        };
        let sized = parts.iter().map(|part| (part, part.align(), part.size())).collect_vec();
        std::iter::repeat_n(sized, times).flatten().scan(0u64, |end, (part, align, size)| {
            let offset = end.next_multiple_of(align);
            *end = offset + size;
            Some((offset, part))
        })
    }

    /// Every integer and float in it, in order, each with its offset in bytes.
    pub fn elements(&self) -> Vec<(u64, Scalar)> {
        let inner = self.parts().flat_map(|(start, part)| {
            part.elements().into_iter().map(move |(offset, scalar)| (start + offset, scalar))
        });
        self.scalar().map(|scalar| (0, scalar)).into_iter().chain(inner).collect()
    }

    /// Every integer and float in it, in order.
    pub fn scalars(&self) -> Vec<Scalar> {
        self.elements().into_iter().map(|(_, scalar)| scalar).collect()
    }
}

/// A format that LLVM lacks is the integer of its width.
impl From<Type> for Ty {
    fn from(ty: Type) -> Self {
        let element = match ty.scalar {
            Scalar::Float(format) if ty.scalar.is_arithmetic() => Self::Float(format),
            scalar => Self::Int(scalar.bits()),
        };
        if ty.is_vector() { Self::Vector(ty.len.into(), Box::new(element)) } else { element }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::Float(format) => {
                f.write_str(FLOATS.iter().find(|named| named.1 == *format).map_or("?", |named| named.0))
            }
            Self::Vector(len, element) => write!(f, "<{len} x {element}>"),
            Self::Array(len, element) => write!(f, "[{len} x {element}]"),
            Self::Struct(fields) => write!(f, "{{ {} }}", fields.iter().format(", ")),
            Self::Pointer(text) => f.write_str(text),
        }
    }
}
