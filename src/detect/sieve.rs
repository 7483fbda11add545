//! Tells of nearly every word that is not among some words that it is not, without hashing all its letters.

/// Words of ASCII letters, by their first eight and whatever their case.
pub(super) struct Sieve {
    bits: Vec<u64>,
    shift: u32,
}

impl Sieve {
    /// With room for so many `words`, it lets one other in sixty through.
    pub fn with_room(words: usize) -> Self {
        let length = words.max(2).next_power_of_two();
        Self { bits: vec![0; length], shift: u64::BITS - length.ilog2() - u64::BITS.ilog2() }
    }

    pub fn add(&mut self, word: &[u8]) {
        let slot = self.slot(word, word.len());
        self.bits[slot / 64] |= 1 << (slot % 64);
    }

    /// Asks for the first `length` bytes of `text`.
    #[inline]
    pub fn may_hold(&self, text: &[u8], length: usize) -> bool {
        let slot = self.slot(text, length);
        self.bits[slot / 64] >> (slot % 64) & 1 != 0
    }

    #[inline]
    fn slot(&self, text: &[u8], length: usize) -> usize {
        let padded = || std::array::from_fn(|at| text.get(at).copied().unwrap_or(0));
        let head = u64::from_le_bytes(text.first_chunk().copied().unwrap_or_else(padded)) | 0x2020_2020_2020_2020;
        let head = head << (8 * (8 - length.clamp(1, 8)));
        usize::try_from(head.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> self.shift).unwrap_or_default()
    }
}

impl<Word: AsRef<[u8]>> FromIterator<Word> for Sieve {
    fn from_iter<Words: IntoIterator<Item = Word>>(words: Words) -> Self {
        let words: Vec<_> = words.into_iter().collect();
        let mut sieve = Self::with_room(words.len());
        for word in words {
            sieve.add(word.as_ref());
        }
        sieve
    }
}
