//! The two ways to give a kernel its arguments, which both end as one block of bytes.

use std::fmt;

use crate::backend::KernelInfo;

pub trait Arguments: Copy {
    /// Exactly the kernel's block. `room` gives that many zeros to build it in, if it can.
    fn block<'a>(
        self,
        kernel: &KernelInfo,
        room: impl FnOnce(usize) -> Option<&'a mut [u8]>,
    ) -> Result<&'a [u8], Mismatch>
    where
        Self: 'a;
}

/// How arguments differ from a kernel's parameters. Saying so is kept apart, so that checking
/// costs little.
pub enum Mismatch {
    Bytes {
        needed: usize,
        given: usize,
    },
    Count {
        needed: usize,
        given: usize,
    },
    Size {
        index: usize,
        needed: usize,
        given: usize,
    },
    Null {
        index: usize,
    },
    NoRoom,
}

/// Laid out already, like a C struct of the parameters.
impl Arguments for &[u8] {
    #[inline]
    fn block<'a>(
        self,
        kernel: &KernelInfo,
        _: impl FnOnce(usize) -> Option<&'a mut [u8]>,
    ) -> Result<&'a [u8], Mismatch>
    where
        Self: 'a,
    {
        let (needed, given) = (kernel.argument_size, self.len());
        self.get(..needed).ok_or(Mismatch::Bytes { needed, given })
    }
}

/// A value for each parameter. One of size 0 stands for zeros.
pub trait Values: Copy {
    fn count(self) -> usize;

    fn size(self, index: usize) -> usize;

    /// Asked only once the size is known to be right. `None` if the value is missing.
    fn bytes(&self, index: usize) -> Option<&[u8]>;
}

#[derive(Clone, Copy)]
pub struct Separate<V>(pub V);

impl<V: Values> Arguments for Separate<V> {
    #[inline(always)]
    fn block<'a>(
        self,
        kernel: &KernelInfo,
        room: impl FnOnce(usize) -> Option<&'a mut [u8]>,
    ) -> Result<&'a [u8], Mismatch>
    where
        Self: 'a,
    {
        let (values, needed, given) = (self.0, kernel.parameters.len(), self.0.count());
        if needed != given {
            return Err(Mismatch::Count { needed, given });
        }
        let block = room(kernel.argument_size).ok_or(Mismatch::NoRoom)?;
        for (index, parameter) in kernel.parameters.iter().enumerate() {
            let (needed, given) = (parameter.size, values.size(index));
            match given {
                0 => continue,
                _ if given != needed => {
                    return Err(Mismatch::Size {
                        index,
                        needed,
                        given,
                    });
                }
                _ => {}
            }
            let value = values.bytes(index).ok_or(Mismatch::Null { index })?;
            let place = &mut block[parameter.offset..];
            // The usual sizes take one instruction, where `memcpy` takes a call.
            match value.len() {
                8 => place[..8].copy_from_slice(value),
                4 => place[..4].copy_from_slice(value),
                len => place[..len].copy_from_slice(value),
            }
        }
        Ok(block)
    }
}

/// It follows the kernel's name.
impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bytes { needed, given } => {
                write!(
                    f,
                    "takes {needed} bytes of arguments, but {given} were given"
                )
            }
            Self::Count { needed, given } => {
                write!(f, "takes {needed} arguments, but {given} were given")
            }
            Self::Size {
                index,
                needed,
                given,
            } => {
                write!(
                    f,
                    "takes {needed} bytes for argument {index}, but {given} were given"
                )
            }
            Self::Null { index } => write!(f, "needs a value, but argument {index} is NULL"),
            Self::NoRoom => write!(f, "has more arguments than there is room for"),
        }
    }
}
