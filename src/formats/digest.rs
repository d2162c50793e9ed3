//! SHA-256 digests, as lower-case hexadecimal.

use sha2::{Digest, Sha256};

pub fn of_bytes(bytes: &[u8]) -> String {
    let digest = Sha256::digest(bytes);
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}
