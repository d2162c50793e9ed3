//! Reading a flag's value. Each error completes "invalid value 'x' for '--flag': ".

use std::path::PathBuf;

const THREADS_MAX: usize = 1024;

pub fn whole(text: &str) -> Result<u32, String> {
    text.parse()
        .map_err(|_| format!("use a whole number from 0 to {}", u32::MAX))
}

pub fn real(text: &str) -> Result<f32, &'static str> {
    let number = text.parse().ok().filter(|number: &f32| number.is_finite());
    // Adding zero turns -0 into 0, so that equal settings have equal bytes.
    number
        .map(|number| number + 0.0)
        .ok_or("use a number such as 0.25")
}

pub fn seed(text: &str) -> Result<u32, &'static str> {
    let number: i128 = text.parse().map_err(|_| "use a whole number")?;
    Ok(number as u32)
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|&seconds: &f64| seconds >= 0.0);
    number.ok_or("use a number of seconds, 0 or more")
}

pub fn threads(text: &str) -> Result<usize, String> {
    let count = text
        .parse()
        .ok()
        .filter(|count| (1..=THREADS_MAX).contains(count));
    count.ok_or_else(|| format!("use a whole number from 1 to {THREADS_MAX}"))
}

/// Text that can go into a console line or a table's field without starting another.
pub fn line(text: &str) -> Result<String, &'static str> {
    if text.contains(char::is_control) {
        return Err("use a name with no tab, newline or other control character");
    }
    Ok(text.to_owned())
}

pub fn path(text: &str) -> Result<PathBuf, &'static str> {
    if text.is_empty() {
        return Err("name a file");
    }
    line(text).map(PathBuf::from)
}
