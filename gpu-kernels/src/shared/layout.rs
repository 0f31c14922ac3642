//! Hashes of types, by which separately compiled code shows that it agrees on them.

use super::Shared;

/// Hashes a sequence of hashes or sizes. Their order matters.
pub const fn combine(parts: &[u64]) -> u64 {
    let (mut hash, mut index) = (0u64, 0);
    while index < parts.len() {
        // SplitMix64's step, so that every bit of a part moves every bit of the hash.
        hash = (hash ^ parts[index]).wrapping_add(0x9e37_79b9_7f4a_7c15);
        hash = (hash ^ hash >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        hash = (hash ^ hash >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        hash ^= hash >> 31;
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
    of_type::<T>("", &[T::LAYOUT])
}
