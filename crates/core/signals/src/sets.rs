//! Sets of nodes and of messages, as one bit for each. A DBC that outgrows them fails the build.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use acnet_can::Message;

use crate::{MESSAGE_COUNT, MESSAGES, NodeId};

const _: () = assert!(NodeId::ALL.len() <= u16::BITS as usize, "widen NodeSet");
const _: () = assert!(MESSAGE_COUNT <= u64::BITS as usize, "widen MessageSet, and `heard` in internal.proto");

macro_rules! bit_set {
    ($set:ident($bits:ty) of $member:ty, |$item:ident| $place:expr, |$index:ident| $item_at:expr) => {
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
        pub struct $set(pub $bits);

        impl $set {
            #[inline]
            pub const fn only($item: $member) -> $set {
                $set::at($place)
            }

            /// The set of the one member at that place among all.
            #[inline]
            pub const fn at(place: usize) -> $set {
                $set(1 << place)
            }

            #[inline]
            pub fn contains(self, item: $member) -> bool {
                !(self & $set::only(item)).is_empty()
            }

            #[inline]
            pub fn is_empty(self) -> bool {
                self.0 == 0
            }

            /// Adds the item, or takes it out.
            #[inline]
            pub fn put(&mut self, item: $member, is_in: bool) {
                *self = if is_in { *self | $set::only(item) } else { *self - $set::only(item) };
            }

            /// In rising order.
            #[inline]
            pub fn iter(self) -> impl Iterator<Item = $member> {
                self.places().map(|$index| $item_at)
            }

            /// Its members' places among all, in rising order.
            #[inline]
            pub fn places(self) -> impl Iterator<Item = usize> {
                let mut rest = self.0;
                std::iter::from_fn(move || {
                    let place = std::num::NonZero::new(rest)?.trailing_zeros() as usize;
                    rest &= rest - 1;
                    Some(place)
                })
            }
        }

        impl FromIterator<$member> for $set {
            fn from_iter<I: IntoIterator<Item = $member>>(items: I) -> $set {
                items.into_iter().map($set::only).fold($set(0), BitOr::bitor)
            }
        }

        impl BitOr for $set {
            type Output = $set;

            #[inline]
            fn bitor(self, other: $set) -> $set {
                $set(self.0 | other.0)
            }
        }

        impl BitOrAssign for $set {
            #[inline]
            fn bitor_assign(&mut self, other: $set) {
                self.0 |= other.0;
            }
        }

        impl BitAnd for $set {
            type Output = $set;

            #[inline]
            fn bitand(self, other: $set) -> $set {
                $set(self.0 & other.0)
            }
        }

        impl Sub for $set {
            type Output = $set;

            #[inline]
            fn sub(self, other: $set) -> $set {
                $set(self.0 & !other.0)
            }
        }
    };
}

bit_set!(NodeSet(u16) of NodeId, |node| node as usize, |index| NodeId::ALL[index]);
bit_set!(MessageSet(u64) of &'static Message, |message| message.index, |index| &MESSAGES[index]);
