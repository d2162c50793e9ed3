//! Asking `nvidia-smi`.

use std::process::Command;

use super::host::Host;
use super::process::{self, Answer, PATIENCE};
use crate::compat::parse_sm;

/// One line a working card, holding `fields` split by commas; none if there is no `nvidia-smi`.
pub fn query(host: &Host, fields: &str) -> Option<Answer> {
    let mut command = Command::new(host.program("nvidia-smi")?);
    command
        .arg(format!("--query-gpu={fields}"))
        .arg("--format=csv,noheader");
    Some(process::ask(&mut command, PATIENCE))
}

/// The capabilities of the working cards. Drivers up to 470 cannot tell them.
pub fn capabilities(host: &Host) -> Vec<u32> {
    let text = query(host, "compute_cap").and_then(Answer::ok);
    text.unwrap_or_default()
        .lines()
        .filter_map(parse_sm)
        .collect()
}
