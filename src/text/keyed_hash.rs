//! Hashes that cannot be reversed by trying every SSN, because they need a key.

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

#[derive(Clone)]
pub struct Key(pub [u8; 32]);

impl Key {
    /// # Panics
    /// If the operating system has no source of randomness.
    pub fn random() -> Self {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).expect("the operating system gives random bytes");
        Self(bytes)
    }

    /// A key of its own for one purpose, so that hashes made for two purposes cannot be compared.
    #[must_use]
    pub fn derive(&self, purpose: &str) -> Self {
        Self(self.digest(purpose.as_bytes()))
    }

    /// HMAC-SHA-256, in hexadecimal.
    pub fn hash(&self, data: &[u8]) -> String {
        hex::encode(self.digest(data))
    }

    /// The first half of a keyed hash of some texts, none of which runs into the next.
    pub fn tag(&self, parts: &[&str]) -> [u8; 16] {
        let digest = self.digest(serde_json::json!(parts).to_string().as_bytes());
        std::array::from_fn(|at| digest[at])
    }

    /// HMAC-SHA-256.
    #[expect(clippy::missing_panics_doc, reason = "it cannot")]
    pub fn digest(&self, data: &[u8]) -> [u8; 32] {
        let mac = Hmac::<Sha256>::new_from_slice(&self.0).expect("HMAC takes a key of any length");
        mac.chain_update(data).finalize().into_bytes().into()
    }
}
