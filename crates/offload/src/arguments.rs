//! The arguments of a launch.

use bytemuck::Pod;
use offload_core::Values;

use crate::{Buffer, Slice};

/// The value of one parameter: plain data as it is, and a `&Buffer` or a [`Slice`] as a pointer.
pub trait Argument {
    /// What the kernel gets.
    fn bytes(&self) -> &[u8];
}

impl<T: Pod> Argument for T {
    #[inline]
    fn bytes(&self) -> &[u8] {
        bytemuck::bytes_of(self)
    }
}

impl<T> Argument for Slice<'_, T> {
    #[inline]
    fn bytes(&self) -> &[u8] {
        bytemuck::bytes_of(&self.address)
    }
}

impl<T> Argument for &Buffer<T> {
    #[inline]
    fn bytes(&self) -> &[u8] {
        self.whole.bytes()
    }
}

/// All arguments of a launch: a tuple of up to 16, or a `&[&dyn Argument]` of any length.
pub trait Arguments {
    /// How many there are.
    fn count(&self) -> usize;

    /// The bytes of the one at `index`, which is less than the count.
    fn get(&self, index: usize) -> &[u8];
}

impl Arguments for &[&dyn Argument] {
    fn count(&self) -> usize {
        self.len()
    }

    fn get(&self, index: usize) -> &[u8] {
        self[index].bytes()
    }
}

macro_rules! tuples {
    ([$($done:tt)*] $type:ident $index:tt $($rest:tt)*) => {
        tuples!([$($done)*]);
        tuples!([$($done)* $type $index] $($rest)*);
    };
    ([$($type:ident $index:tt)*]) => {
        impl<$($type: Argument),*> Arguments for ($($type,)*) {
            #[inline]
            fn count(&self) -> usize {
                <[usize]>::len(&[$($index),*])
            }

            #[inline]
            fn get(&self, index: usize) -> &[u8] {
                match index {
                    $($index => self.$index.bytes(),)*
                    _ => panic!("there is no argument {index}"),
                }
            }
        }
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11 M 12 N 13 O 14 P 15);

pub struct Given<'a, A>(pub &'a A);

impl<A> Clone for Given<'_, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for Given<'_, A> {}

impl<A: Arguments> Values for Given<'_, A> {
    #[inline]
    fn count(self) -> usize {
        self.0.count()
    }

    #[inline]
    fn size(self, index: usize) -> usize {
        self.0.get(index).len()
    }

    #[inline]
    fn bytes(&self, index: usize) -> Option<&[u8]> {
        Some(self.0.get(index))
    }
}
