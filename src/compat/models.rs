//! The names of cards, from `cards.tsv`.

/// A card as pci.ids lists it. One id may be sold under several names, split by slashes.
#[derive(Clone, Copy, Debug)]
pub struct Model {
    pub device: u16,
    pub chip: &'static str,
    pub name: &'static str,
}

/// Words that people put before a model, or leave out, at will.
const BRANDS: [&str; 2] = ["nvidia", "geforce"];

pub fn all() -> impl Iterator<Item = Model> {
    include_str!("cards.tsv").lines().filter_map(|line| {
        let mut fields = line.split('\t');
        Some(Model {
            device: u16::from_str_radix(fields.next()?, 16).ok()?,
            chip: fields.next()?,
            name: fields.next()?,
        })
    })
}

pub fn by_device(device: u16) -> Option<Model> {
    all().find(|model| model.device == device)
}

/// The models that fit `query` best, ignoring case, spaces and punctuation.
///
/// A whole name beats whole words of a name, which beat the start of a word, so "GTX 675M" does
/// not also find the GTX 675MX. When nothing fits, a model is found by the words it shares with the
/// query: the driver says "H100 80GB HBM3" where pci.ids says "H100 SXM5 80GB".
pub fn search(query: &str) -> Vec<Model> {
    let query = words(query);
    let ranked: Vec<(Fit, Model)> = all()
        .filter_map(|model| Some((fit(&query, &model)?, model)))
        .collect();
    let best = ranked.iter().map(|&(fit, _)| fit).max();
    let fitting = ranked.into_iter().filter(|&(fit, _)| Some(fit) == best);
    fitting.map(|(_, model)| model).collect()
}

/// How well a name fits a query, worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    SharedWords(usize),
    StartOfWord,
    WholeWords,
    WholeName,
}

fn fit(query: &[String], model: &Model) -> Option<Fit> {
    let joined = query.concat();
    let name = words(model.name);
    if joined.is_empty() {
        return None;
    }
    let mut aliases = model.name.split('/').chain([model.name]);
    if aliases.any(|alias| words(alias).concat() == joined) {
        return Some(Fit::WholeName);
    }
    let mut runs = (1..=name.len()).flat_map(|length| name.windows(length));
    if runs.any(|run| run.concat() == joined) || model.chip.eq_ignore_ascii_case(&joined) {
        return Some(Fit::WholeWords);
    }
    if (0..name.len()).any(|start| name[start..].concat().starts_with(&joined)) {
        return Some(Fit::StartOfWord);
    }
    // The model number, and all that leads up to it, must be there.
    let has_digit = |word: &String| word.contains(|letter: char| letter.is_ascii_digit());
    let number = query.iter().position(has_digit)?;
    let shared = query.iter().filter(|word| name.contains(word)).count();
    let has_number = query[..=number].iter().all(|word| name.contains(word));
    has_number.then_some(Fit::SharedWords(shared))
}

fn words(text: &str) -> Vec<String> {
    text.split(|letter: char| !letter.is_alphanumeric())
        .map(str::to_lowercase)
        .filter(|word| !word.is_empty() && !BRANDS.contains(&word.as_str()))
        .collect()
}
