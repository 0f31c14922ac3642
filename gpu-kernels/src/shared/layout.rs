//! Hashes of types, by which separately compiled code shows that it agrees on them.

use super::Shared;
use crate::draws::scramble;

/// Hashes a sequence of hashes or sizes. Their order matters.
pub const fn combine(parts: &[u64]) -> u64 {
    let (mut hash, mut index) = (0u64, 0);
    while index < parts.len() {
        hash = scramble(hash ^ parts[index]);
        index += 1;
    }
    hash
}

/// Hashes a name.
pub const fn of_name(name: &str) -> u64 {
    let (mut hash, mut index) = (0, 0);
    while index < name.len() {
        hash = combine(&[hash, name.as_bytes()[index] as u64]);
        index += 1;
    }
    hash
}

/// Hashes a type's size and alignment, its name or the names of its fields, and its parts' hashes.
pub const fn of_type<T>(name: &str, parts: &[u64]) -> u64 {
    combine(&[size_of::<T>() as u64, align_of::<T>() as u64, of_name(name), combine(parts)])
}

/// Hashes a type's [`Shared::LAYOUT`] with its size and alignment, which a hand-written one might omit.
pub const fn of<T: Shared>() -> u64 {
    assert!(
        align_of::<T>() <= super::MOST_ALIGNMENT,
        "a shared type is aligned to at most 256 bytes"
    );
    of_type::<T>("", &[T::LAYOUT])
}
