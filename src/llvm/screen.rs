//! Showing ptxas only what it has not seen. It takes five times as long over a function as `llc` does.

use rustc_hash::FxHashSet;

/// The shapes of the instructions that ptxas has accepted: each one's opcode, and the kinds of its operands.
#[derive(Debug, Default)]
pub struct Screen {
    accepted: FxHashSet<String>,
}

impl Screen {
    /// Has `validate` check the functions of `ptx` that have a new shape, if any has.
    pub fn check<E>(&mut self, ptx: &str, validate: impl FnOnce(&str) -> Result<(), E>) -> Result<(), E> {
        let (mut shown, mut new, mut key) = (String::new(), FxHashSet::default(), String::new());
        for (at, function) in ptx.split_inclusive("\n}\n").enumerate() {
            let before = new.len();
            for line in function.lines() {
                if shape(line, &mut key) && !self.accepted.contains(&key) {
                    new.insert(key.clone());
                }
            }
            // The first comes with the module's directives and declarations.
            if at == 0 || new.len() > before {
                shown += function;
            }
        }
        if !new.is_empty() {
            validate(&shown)?;
        }
        self.accepted.extend(new);
        Ok(())
    }
}

/// Writes the shape of a line to `key`, and returns whether it is an instruction.
fn shape(line: &str, key: &mut String) -> bool {
    let mut words = line.split_whitespace().skip_while(|word| word.starts_with('@'));
    let Some(opcode) = words.next().filter(|word| word.starts_with(|c: char| c.is_ascii_lowercase())) else {
        return false;
    };
    opcode.clone_into(key);
    for operand in words.take_while(|&word| word != "//") {
        let operand = operand.trim_start_matches('{');
        key.push(' ');
        *key += match operand.as_bytes() {
            [b'%', ..] => operand.split(|c: char| c.is_ascii_digit()).next().unwrap_or_default(),
            [b'0', b'f' | b'd', ..] => &operand[..2],
            [b'[', ..] => "[]",
            _ => "0",
        };
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_a_shape_until_it_is_accepted() {
        let module = |last: &str| format!(".version 7.0\n{{\n\tret;\n}}\n{{\n\tret;\n}}\n{{\n\t{last}\n}}\n");
        let mut screen = Screen::default();
        let mut shown = |last: &str, verdict: Result<(), ()>| {
            let mut functions = 0;
            _ = screen.check(&module(last), |ptx| {
                functions = ptx.matches('{').count();
                verdict
            });
            functions
        };
        assert_eq!(shown("min.f32 \t%f1, %f2, %f3;", Ok(())), 2);
        assert_eq!(shown("min.f32 \t%f7, %f8, %f10;", Ok(())), 0);
        assert_eq!(shown("min.f32 \t%f7, %f8, 0f3F800000;", Ok(())), 2);
        assert_eq!(shown("min.NaN.f32 \t%f1, %f2, %f3;", Err(())), 2);
        assert_eq!(shown("min.NaN.f32 \t%f1, %f2, %f3;", Err(())), 2);
    }
}
