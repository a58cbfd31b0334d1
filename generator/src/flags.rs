//! Fast-math flags, which are put on a kernel once it is drawn.

use enumset::EnumSet;
use kernels::{Kernel, Modifier};

use crate::{Entropy, Menu};

/// How the kernels of one block use flags.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flagging {
    flags: EnumSet<Modifier>,
    /// An instruction has each flag this many times in 4.
    share: usize,
}

impl Flagging {
    /// Most blocks have none, since a flag excuses results, and few have those that leave nothing to judge.
    pub fn new(menu: &Menu, entropy: &mut Entropy) -> Self {
        if menu.flags.is_empty() {
            return Self::default();
        }
        let among = match entropy.below(32) {
            ..20 => return Self::default(),
            31 => Modifier::FLAGS,
            _ => Modifier::FLAGS - Modifier::REWRITING,
        };
        // A front end puts its flags on every instruction. A rewrite that asks the wrong one needs them on only some.
        Self { flags: among.iter().filter(|_| !entropy.one_in(3)).collect(), share: entropy.pick(&[1, 2, 2, 4]) }
    }

    /// Flags the instructions of `kernel`.
    pub fn apply(self, menu: &Menu, kernel: &mut Kernel, entropy: &mut Entropy) {
        for form in kernel.body.iter_mut().map(|instruction| &mut instruction.form) {
            let offered = menu.flags_of(*form);
            if !offered.is_empty() {
                let drawn: EnumSet<_> =
                    (self.flags & offered).iter().filter(|_| entropy.below(4) < self.share).collect();
                *form = form.with(drawn | menu.filter.required_flags(form.with(offered).with_len(1)));
            }
        }
    }
}
