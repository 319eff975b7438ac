//! What storage holds before it is written: never zero, never a plausible address, the same on every run.

/// The junk in dword `index` of some storage. As a float it is huge and negative.
pub(crate) fn junk(index: usize) -> u32 {
    0xdead_0000 | (index as u32).wrapping_mul(0x9e37) & 0xffff
}

/// `size` bytes of junk.
pub(crate) fn junk_bytes(size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size.next_multiple_of(4)];
    for (index, dword) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
        *dword = junk(index).to_le_bytes();
    }
    bytes.truncate(size);
    bytes
}
