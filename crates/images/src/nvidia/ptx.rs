//! PTX: its header, and the declarations at module scope. Function bodies are left to the driver.

use std::borrow::Cow;

use super::lexer::Lexer;
use super::target::{Target, Variant};
use super::{Global, Kernel, Param, Symbols};
use crate::error::{Error, Result};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes)
}

/// What the driver would read: all before the first NUL.
fn text(bytes: &[u8]) -> &[u8] {
    without_mark(&bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())])
}

pub fn is_ptx(bytes: &[u8]) -> bool {
    Lexer::new(without_mark(bytes)).next() == Some(b".version")
}

/// NVIDIA's compiler refuses any byte outside ASCII, even in a comment or a file name.
pub fn clean(bytes: Cow<'_, [u8]>) -> Cow<'_, [u8]> {
    let text = text(&bytes);
    if text.len() + 1 == bytes.len() && text.is_ascii() {
        return bytes;
    }
    let ascii = text.iter().map(|&b| if b.is_ascii() { b } else { b'?' });
    ascii.chain([0]).collect()
}

/// The `.version` and the `.target`, with which every module starts.
pub fn header(bytes: &[u8]) -> Result<((u32, u32), Target)> {
    let mut parser = Parser(Lexer::new(text(bytes)));
    parser.expect(".version")?;
    let word = parser.token()?;
    let version = word
        .split_once('.')
        .and_then(|(major, minor)| Some((major.parse().ok()?, minor.parse().ok()?)))
        .ok_or_else(|| unexpected(word, "a version"))?;

    parser.expect(".target")?;
    let word = parser.token()?;
    let target = target(word).ok_or_else(|| unexpected(word, "a target such as sm_90"))?;
    Ok((version, target))
}

fn target(word: &str) -> Option<Target> {
    let name = word.strip_prefix("sm_").or(word.strip_prefix("compute_"))?;
    let (number, variant) = match (name.strip_suffix('a'), name.strip_suffix('f')) {
        (Some(number), _) => (number, Variant::Exact),
        (_, Some(number)) => (number, Variant::Family),
        _ => (name, Variant::Plain),
    };
    Some(Target {
        native: false,
        sm: number.parse().ok()?,
        variant,
    })
}

pub fn symbols(bytes: &[u8]) -> Result<Symbols<'_>> {
    let mut parser = Parser(Lexer::new(text(bytes)));
    let mut symbols = Symbols::default();
    let mut external = false;
    while let Some(token) = parser.0.next() {
        match token {
            b".entry" => symbols.kernels.extend(parser.kernel()?),
            b".global" | b".const" if !external => parser.globals(&mut symbols.globals)?,
            b".global" | b".const" | b".func" => _ = parser.finish_statement()?,
            b"{" => parser.skip_block()?,
            _ => {}
        }
        external = token == b".extern";
    }
    Ok(symbols)
}

fn unexpected(found: &str, wanted: &str) -> Error {
    Error::damaged(format!("its PTX has `{found:.80}` in place of {wanted}"))
}

fn cut_short() -> Error {
    Error::damaged("its PTX ends in the middle of a definition")
}

/// The size of a fundamental type such as `.b32`, `.f16x2` or `.texref`.
fn type_size(word: &str) -> Option<u64> {
    Some(match word {
        ".b8" | ".u8" | ".s8" => 1,
        ".b16" | ".u16" | ".s16" | ".f16" | ".bf16" => 2,
        ".b32" | ".u32" | ".s32" | ".f32" | ".f16x2" | ".bf16x2" => 4,
        ".b64" | ".u64" | ".s64" | ".f64" | ".texref" | ".samplerref" | ".surfref" => 8,
        ".b128" => 16,
        _ => return None,
    })
}

/// The size and alignment of one element of a variable.
struct Element {
    size: u64,
    align: u64,
}

struct Parser<'a>(Lexer<'a>);

impl<'a> Parser<'a> {
    fn token(&mut self) -> Result<&'a str> {
        let token = self.0.next().ok_or_else(cut_short)?;
        str::from_utf8(token).map_err(|_| Error::damaged("its PTX is not text"))
    }

    fn accept(&mut self, wanted: &str) -> bool {
        self.0.peek() == Some(wanted.as_bytes()) && self.0.next().is_some()
    }

    fn expect(&mut self, wanted: &str) -> Result<()> {
        match self.token()? {
            found if found == wanted => Ok(()),
            found => Err(unexpected(found, &format!("`{wanted}`"))),
        }
    }

    /// Sizes and alignments are limited to 2^48, so that sums of them cannot overflow.
    fn bounded(size: Option<u64>) -> Result<u64> {
        size.filter(|&size| size <= 1 << 48)
            .ok_or_else(|| Error::damaged("its PTX declares a size above 2^48"))
    }

    fn number(&mut self) -> Result<u64> {
        let word = self.token()?;
        let (digits, radix) = match word.trim_end_matches('U') {
            hex if hex.starts_with("0x") || hex.starts_with("0X") => (&hex[2..], 16),
            binary if binary.starts_with("0b") || binary.starts_with("0B") => (&binary[2..], 2),
            octal if octal.starts_with('0') => (octal, 8),
            decimal => (decimal, 10),
        };
        let number =
            u64::from_str_radix(digits, radix).map_err(|_| unexpected(word, "a number"))?;
        Self::bounded(Some(number))
    }

    fn skip_block(&mut self) -> Result<()> {
        self.0.skip_block().then_some(()).ok_or_else(cut_short)
    }

    /// Moves past the end of a declaration or a definition; true if it had a body.
    fn finish_statement(&mut self) -> Result<bool> {
        loop {
            match self.token()? {
                ";" => return Ok(false),
                "{" => return self.skip_block().map(|()| true),
                // A pragma may stand between a kernel's parameters and its body.
                ".pragma" => while self.token()? != ";" {},
                _ => {}
            }
        }
    }

    /// The directives before a variable's name.
    fn element(&mut self) -> Result<Element> {
        let (mut scalar, mut lanes, mut align, mut pointer) = (None, 1, 1, false);
        while self.0.peek().is_some_and(|next| next.starts_with(b".")) {
            match self.token()? {
                // After `.ptr`, the alignment is that of what the pointer points to.
                ".align" if pointer => _ = self.number()?,
                ".align" => align = self.number()?,
                ".ptr" => pointer = true,
                ".v2" => lanes = 2,
                ".v4" => lanes = 4,
                ".v8" => lanes = 8,
                ".attribute" => while self.token()? != ")" {},
                word => scalar = scalar.or(type_size(word)),
            }
        }
        let Some(size) = scalar.map(|scalar| scalar * lanes) else {
            return Err(unexpected(self.token()?, "a type"));
        };
        let align = align.max(size);
        Ok(Element { size, align })
    }

    /// The size of a variable with the dimensions that come next, and whether the first is open.
    fn dimensions(&mut self, element: &Element) -> Result<(u64, bool)> {
        let (mut size, mut open) = (element.size, false);
        while self.accept("[") {
            if self.accept("]") {
                open = true;
            } else {
                size = Self::bounded(size.checked_mul(self.number()?))?;
                self.expect("]")?;
            }
        }
        Ok((size, open))
    }

    /// `None` for a kernel that is only declared.
    fn kernel(&mut self) -> Result<Option<Kernel<'a>>> {
        let name = self.token()?;
        let (mut params, mut end) = (Vec::new(), 0_u64);
        if self.accept("(") {
            while !self.accept(")") {
                let element = self.element()?;
                self.token()?;
                let (size, _) = self.dimensions(&element)?;
                let offset = end.next_multiple_of(element.align);
                end = Self::bounded(Some(offset + size))?;
                let (offset, size) = (offset as usize, size as usize);
                params.push(Param { offset, size });
                self.accept(",");
            }
        }
        Ok(self.finish_statement()?.then_some(Kernel { name, params }))
    }

    /// One declaration, which may name several variables.
    fn globals(&mut self, globals: &mut Vec<Global<'a>>) -> Result<()> {
        let element = self.element()?;
        loop {
            let name = self.token()?;
            let (mut size, open) = self.dimensions(&element)?;
            if open && self.accept("=") && self.accept("{") {
                size = Self::bounded(size.checked_mul(self.count_items()?))?;
            }
            globals.push(Global { name, size });
            loop {
                match self.token()? {
                    ";" => return Ok(()),
                    "," => break,
                    "{" => self.skip_block()?,
                    _ => {}
                }
            }
        }
    }

    /// Counts the items of an initialiser whose opening brace has been read.
    fn count_items(&mut self) -> Result<u64> {
        let mut items = 1;
        loop {
            match self.token()? {
                "}" => return Ok(items),
                "," => items += 1,
                "{" => self.skip_block()?,
                _ => {}
            }
        }
    }
}
