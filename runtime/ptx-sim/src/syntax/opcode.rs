//! An instruction's first word, such as `cvt.rn.ftz.f32.f64`.

use super::Type;
use crate::error::{Error, Result};
use arrayvec::ArrayVec;
use std::cell::Cell;

/// Defines an enum of keywords, and their spellings.
macro_rules! keywords {
    ($name:ident: $($variant:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($variant),*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }

            fn parse(word: &str) -> Option<Self> {
                match word {
                    $($text => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

keywords! { Mnemonic:
    Add "add" Sub "sub" Mul "mul" Mad "mad" Fma "fma" Div "div" Rcp "rcp" Sqrt "sqrt" Rsqrt "rsqrt"
    Sin "sin" Cos "cos" Lg2 "lg2" Ex2 "ex2" Tanh "tanh"
    Abs "abs" Neg "neg" Copysign "copysign" Min "min" Max "max"
    Testp "testp" Setp "setp" Set "set" Selp "selp" Slct "slct"
    And "and" Or "or" Xor "xor" Not "not" Shl "shl" Shr "shr" Clz "clz" Bfe "bfe" Bfi "bfi" Prmt "prmt"
    Rem "rem" Popc "popc" Brev "brev" Bfind "bfind" Shf "shf" Lop3 "lop3" Szext "szext" Bmsk "bmsk"
    Cvt "cvt" Mov "mov" Cvta "cvta" Ld "ld" St "st"
    Bra "bra" Ret "ret" Exit "exit" Call "call" Trap "trap"
}

// In the order in which an instruction has them.
keywords! { Modifier:
    Eq "eq" Ne "ne" Lt "lt" Le "le" Gt "gt" Ge "ge" Lo "lo" Ls "ls" Hi "hi" Hs "hs"
    Equ "equ" Neu "neu" Ltu "ltu" Leu "leu" Gtu "gtu" Geu "geu" Num "num" Nan "nan"
    And "and" Or "or" Xor "xor"
    Rn "rn" Rz "rz" Rm "rm" Rp "rp" Rna "rna" Rni "rni" Rzi "rzi" Rmi "rmi" Rpi "rpi"
    Approx "approx" Full "full" Ftz "ftz" Sat "sat" Satfinite "satfinite" Relu "relu"
    PropagateNan "NaN" Xorsign "xorsign" Abs "abs"
    Finite "finite" Infinite "infinite" Number "number" Notanumber "notanumber" Normal "normal"
    Subnormal "subnormal"
    Wide "wide" F4e "f4e" B4e "b4e" Rc8 "rc8" Ecl "ecl" Ecr "ecr" Rc16 "rc16"
    L "l" R "r" Clamp "clamp" Wrap "wrap" Shiftamt "shiftamt"
    Param "param" EntryParam "param::entry" FuncParam "param::func" Global "global" Local "local"
    To "to" Nc "nc" Volatile "volatile" V2 "v2" V4 "v4" Uni "uni"
}

impl Modifier {
    fn bit(self) -> u128 {
        1 << self as u32
    }
}

/// A mnemonic with its types and modifiers. A decoder takes the modifiers that it allows; any left over are an error.
pub struct Opcode<'a> {
    pub mnemonic: Mnemonic,
    pub line: u32,
    pub text: &'a str,
    /// Whether the decoder knows every form of this kind, so that one which it refuses does not exist.
    pub is_fully_known: bool,
    types: ArrayVec<Type, 2>,
    modifiers: u128,
    /// The modifiers that a decoder has looked for.
    sought: Cell<u128>,
}

impl<'a> Opcode<'a> {
    pub fn parse(text: &'a str, line: u32) -> Result<Self> {
        let unknown = || unknown(text, line);
        let mut parts = text.split(['.']);
        let mnemonic = parts.next().and_then(Mnemonic::parse).ok_or_else(unknown)?;
        let mut opcode = Self {
            mnemonic,
            line,
            text,
            is_fully_known: false,
            types: ArrayVec::new(),
            modifiers: 0,
            sought: Cell::new(0),
        };
        for part in parts {
            if let Some(ty) = Type::parse(part) {
                opcode.types.try_push(ty).map_err(|_| unknown())?;
            } else {
                let modifier = Modifier::parse(part).filter(|&modifier| !opcode.has(modifier)).ok_or_else(unknown)?;
                opcode.modifiers |= modifier.bit();
            }
        }
        Ok(opcode)
    }

    /// An opcode that stands in no text.
    pub fn new(mnemonic: Mnemonic, types: &[Type], modifiers: &[Modifier]) -> Self {
        let modifiers = modifiers.iter().fold(0, |all, modifier| all | modifier.bit());
        Self {
            mnemonic,
            line: 0,
            text: "",
            is_fully_known: false,
            types: types.iter().copied().collect(),
            modifiers,
            sought: Cell::new(0),
        }
    }

    pub fn types(&self) -> &[Type] {
        &self.types
    }

    /// The instruction's type, if it has just one and `allowed` accepts it.
    pub fn only_type(&self, allowed: impl FnOnce(Type) -> bool) -> Result<Type> {
        match *self.types {
            [ty] if allowed(ty) => Ok(ty),
            _ => Err(self.unknown()),
        }
    }

    pub fn two_types(&self) -> Result<(Type, Type)> {
        match *self.types {
            [first, second] => Ok((first, second)),
            _ => Err(self.unknown()),
        }
    }

    pub fn has(&self, modifier: Modifier) -> bool {
        self.sought.set(self.sought.get() | modifier.bit());
        self.modifiers & modifier.bit() != 0
    }

    pub fn was_sought(&self, modifier: Modifier) -> bool {
        self.sought.get() & modifier.bit() != 0
    }

    /// Removes `modifier`, and says whether it was there.
    pub fn take(&mut self, modifier: Modifier) -> bool {
        let present = self.has(modifier);
        self.modifiers &= !modifier.bit();
        present
    }

    /// Removes the first of `choices` that is there, and returns its meaning.
    pub fn choose<T: Copy>(&mut self, choices: &[(Modifier, T)]) -> Option<T> {
        choices.iter().find(|(modifier, _)| self.take(*modifier)).map(|&(_, meaning)| meaning)
    }

    /// As [`Self::choose`], where one of them must be there.
    pub fn must_choose<T: Copy>(&mut self, choices: &[(Modifier, T)]) -> Result<T> {
        self.choose(choices).ok_or_else(|| self.unknown())
    }

    /// Fails unless `known`.
    pub fn require(&self, known: bool) -> Result<()> {
        if known { Ok(()) } else { Err(self.unknown()) }
    }

    /// Fails if a modifier has not been taken.
    pub fn finish(&self) -> Result<()> {
        self.require(self.modifiers == 0)
    }

    /// The error for a form that the decoder does not have.
    #[cold]
    pub fn unknown(&self) -> Error {
        if self.is_fully_known {
            return Error::invalid(self.line, format!("there is no instruction `{}`", self.text));
        }
        unknown(self.text, self.line)
    }
}

#[cold]
fn unknown(text: &str, line: u32) -> Error {
    Error::unknown(line, format!("the instruction `{text}`"))
}
