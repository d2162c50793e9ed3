//! Versions of drivers, toolkits and compilers.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Serialize};

/// Up to three numbers, compared as numbers (550.90 is before 550.107) and printed as written.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "Written", into = "String")]
pub struct Version {
    numbers: [u32; 3],
    text: String,
}

impl Version {
    /// Reads the version that `text` begins with: 13.2.0 from `13.2.0-4ubuntu3`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let end = text.find(|letter: char| !letter.is_ascii_digit() && letter != '.');
        let fields: Vec<&str> = text[..end.unwrap_or(text.len())]
            .trim_end_matches('.')
            .split('.')
            .take(3)
            .collect();
        let mut numbers = [0; 3];
        for (number, field) in numbers.iter_mut().zip(&fields) {
            *number = field.parse().ok()?;
        }
        let text = fields.join(".");
        Some(Self { numbers, text })
    }

    /// The first word of `text` that is a dotted number.
    pub fn find(text: &str) -> Option<Self> {
        text.split_whitespace()
            .filter_map(Self::parse)
            .find(|version| version.text.contains('.'))
    }

    /// The first number: a driver's branch, or the CUDA of "CUDA 12".
    pub fn major(&self) -> u32 {
        self.numbers[0]
    }

    /// The first two numbers: 12.9 for 12.9.86.
    pub fn release(&self) -> Self {
        let [major, minor, _] = self.numbers;
        Self {
            numbers: [major, minor, 0],
            text: format!("{major}.{minor}"),
        }
    }

    /// How NVIDIA's packages end: `12-9` for 12.9.86.
    pub fn package_suffix(&self) -> String {
        self.release().text.replace('.', "-")
    }

    /// Whether this is before `other` in the numbers that both give: 580 is not before 580.65.06.
    pub fn predates(&self, other: &Self) -> bool {
        let given = |version: &Self| version.text.split('.').count();
        let shared = given(self).min(given(other));
        self.numbers[..shared] < other.numbers[..shared]
    }

    /// Whether the two agree in the numbers that both give.
    pub fn matches(&self, other: &Self) -> bool {
        !self.predates(other) && !other.predates(self)
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.numbers == other.numbers
    }
}

impl Eq for Version {}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        self.numbers.cmp(&other.numbers)
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.text)
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.text
    }
}

/// A version in a file. A bare fraction is refused, because 2.40 would read as 2.4.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a version in quotes, such as \"12.9\"")]
enum Written {
    Text(String),
    Whole(u32),
}

impl TryFrom<Written> for Version {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let text = match written {
            Written::Text(text) => text,
            Written::Whole(number) => number.to_string(),
        };
        Self::parse(&text).ok_or_else(|| format!("{text:?} is not a version"))
    }
}
