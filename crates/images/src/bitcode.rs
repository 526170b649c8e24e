//! As much of LLVM's bitstream as tells a module's target.
//!
//! The triple is a plain record near the start of the module's block. All that comes before it is
//! other plain records, and blocks that state their length.

use crate::error::part;
use crate::{Error, Result};

pub(crate) const MAGIC: &[u8] = b"BC\xC0\xDE";
pub(crate) const WRAPPER_MAGIC: &[u8] = b"\xDE\xC0\x17\x0B";

const ENTER_BLOCK: u64 = 1;
const PLAIN_RECORD: u64 = 3;
const MODULE_BLOCK: u64 = 8;
const TRIPLE_RECORD: u64 = 2;
/// Several times any real one. A damaged image must not make a message endless.
const LONGEST_TRIPLE: u64 = 256;

/// Such as `amdgcn-amd-amdhsa`. Fails if the module is cut short.
pub fn triple(image: &[u8]) -> Result<String> {
    let mut bits = Bits::new(image);
    if image.starts_with(WRAPPER_MAGIC) {
        bits.at = 64;
        let (offset, size) = (bits.fixed(32)?, bits.fixed(32)?);
        bits = Bits::new(part(image, offset, size, "the wrapped bitcode")?);
    }
    bits.at = 8 * MAGIC.len() as u64;
    while bits.fixed(2)? == ENTER_BLOCK {
        let (id, width, contents) = bits.block()?;
        if id == MODULE_BLOCK {
            return triple_in(Bits::new(contents), width);
        }
    }
    Err(Error::damaged("its bitcode holds no module"))
}

fn triple_in(mut module: Bits, width: u64) -> Result<String> {
    loop {
        match module.fixed(width)? {
            ENTER_BLOCK => _ = module.block()?,
            PLAIN_RECORD => {
                let (code, count) = (module.variable(6)?, module.variable(6)?);
                let mut operands = (0..count).map(|_| module.variable(6));
                if code == TRIPLE_RECORD && count <= LONGEST_TRIPLE {
                    return operands.map(|it| Ok(char::from(it? as u8))).collect();
                }
                operands.try_for_each(|operand| operand.map(drop))?;
            }
            _ => return Err(Error::Unsupported("the bitcode names no target".into())),
        }
    }
}

struct Bits<'a> {
    bytes: &'a [u8],
    at: u64,
}

impl<'a> Bits<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    fn fixed(&mut self, width: u64) -> Result<u64> {
        (0..width.min(64)).try_fold(0, |value, place| {
            let byte = part(self.bytes, self.at / 8, 1, "its bitcode")?[0];
            let bit = u64::from(byte >> (self.at % 8) & 1);
            self.at += 1;
            Ok(value | bit << place)
        })
    }

    /// A number in groups of `width` bits, the highest of which says that another follows.
    fn variable(&mut self, width: u64) -> Result<u64> {
        let (more, mut value) = (1 << (width - 1), 0);
        for place in (0..64).step_by(width as usize - 1) {
            let group = self.fixed(width)?;
            value |= (group & !more) << place;
            if group & more == 0 {
                return Ok(value);
            }
        }
        Err(Error::damaged("its bitcode has a number of over 64 bits"))
    }

    /// Passes a block. Gives its kind, the bits that start each of its entries, and its contents.
    fn block(&mut self) -> Result<(u64, u64, &'a [u8])> {
        let (id, width) = (self.variable(8)?, self.variable(4)?);
        self.at = self.at.next_multiple_of(32);
        let size = 4 * self.fixed(32)?;
        let contents = part(self.bytes, self.at / 8, size, "a block of its bitcode")?;
        self.at += 8 * size;
        Ok((id, width, contents))
    }
}
