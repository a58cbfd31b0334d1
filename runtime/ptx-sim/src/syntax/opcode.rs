//! An instruction's first word, such as `cvt.rn.ftz.f32.f64`.

use super::Type;
use crate::error::{Error, Result};
use arrayvec::ArrayVec;

/// Defines an enum of keywords, and the function that reads one.
macro_rules! keywords {
    ($name:ident: $($variant:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($variant),*
        }

        impl $name {
            fn parse(word: &str) -> Option<Self> {
                match word.as_bytes() {
                    $($text => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

keywords! { Mnemonic:
    Add b"add" Sub b"sub" Mul b"mul" Mad b"mad" Fma b"fma" Div b"div" Rcp b"rcp" Sqrt b"sqrt" Rsqrt b"rsqrt"
    Sin b"sin" Cos b"cos" Lg2 b"lg2" Ex2 b"ex2" Tanh b"tanh"
    Abs b"abs" Neg b"neg" Copysign b"copysign" Min b"min" Max b"max"
    Testp b"testp" Setp b"setp" Set b"set" Selp b"selp" Slct b"slct"
    And b"and" Or b"or" Xor b"xor" Not b"not" Shl b"shl" Shr b"shr" Clz b"clz" Bfe b"bfe" Bfi b"bfi" Prmt b"prmt"
    Rem b"rem" Popc b"popc" Brev b"brev" Bfind b"bfind" Shf b"shf" Lop3 b"lop3" Szext b"szext" Bmsk b"bmsk"
    Cvt b"cvt" Mov b"mov" Cvta b"cvta" Ld b"ld" St b"st"
    Bra b"bra" Ret b"ret" Exit b"exit" Call b"call" Trap b"trap"
}

keywords! { Modifier:
    Rn b"rn" Rz b"rz" Rm b"rm" Rp b"rp" Rna b"rna" Rni b"rni" Rzi b"rzi" Rmi b"rmi" Rpi b"rpi"
    Approx b"approx" Full b"full" Ftz b"ftz" Sat b"sat" Satfinite b"satfinite" Relu b"relu"
    PropagateNan b"NaN" Xorsign b"xorsign" Abs b"abs"
    Eq b"eq" Ne b"ne" Lt b"lt" Le b"le" Gt b"gt" Ge b"ge" Lo b"lo" Ls b"ls" Hi b"hi" Hs b"hs"
    Equ b"equ" Neu b"neu" Ltu b"ltu" Leu b"leu" Gtu b"gtu" Geu b"geu" Num b"num" Nan b"nan"
    And b"and" Or b"or" Xor b"xor"
    Finite b"finite" Infinite b"infinite" Number b"number" Notanumber b"notanumber" Normal b"normal"
    Subnormal b"subnormal"
    Wide b"wide" F4e b"f4e" B4e b"b4e" Rc8 b"rc8" Ecl b"ecl" Ecr b"ecr" Rc16 b"rc16"
    L b"l" R b"r" Clamp b"clamp" Wrap b"wrap" Shiftamt b"shiftamt"
    Param b"param" Global b"global" Local b"local" To b"to" Nc b"nc" Volatile b"volatile" V2 b"v2" V4 b"v4" Uni b"uni"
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
    types: ArrayVec<Type, 2>,
    modifiers: u128,
}

impl<'a> Opcode<'a> {
    pub fn parse(text: &'a str, line: u32) -> Result<Self> {
        let unknown = || unknown(text, line);
        let mut parts = text.split(['.']);
        let mnemonic = parts.next().and_then(Mnemonic::parse).ok_or_else(unknown)?;
        let mut opcode = Self { mnemonic, line, text, types: ArrayVec::new(), modifiers: 0 };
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
        self.modifiers & modifier.bit() != 0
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

    pub fn unknown(&self) -> Error {
        unknown(self.text, self.line)
    }
}

#[cold]
fn unknown(text: &str, line: u32) -> Error {
    Error::unknown(line, format!("the instruction `{text}`"))
}
