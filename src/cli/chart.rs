//! `crucible chart`.

use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use serde::Serialize;
use serde_json::json;

use crate::compat::models::{self, Model};
use crate::compat::{self, Capability, Module, Toolkit, Version, guard, table};

/// The version of what `--json` prints.
const FORMAT: u32 = 1;
const CAPABILITY_HEADINGS: [&str; 7] = [
    "Compute",
    "Target",
    "Architecture",
    "Toolkits",
    "Drivers",
    "Kernel module",
    "Flake's CUDA",
];
const TOOLKIT_HEADINGS: [&str; 5] = [
    "CUDA",
    "Driver for machine code",
    "Driver for PTX",
    "gcc",
    "glibc, unpatched",
];

/// Show which toolkits and drivers serve which card
#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// One card, by name ("GTX 675M"), capability (6.1, sm_89) or PCI id (10de:2805)
    #[arg(value_name = "CARD")]
    words: Vec<String>,

    /// Print the answer as JSON
    #[arg(long)]
    json: bool,

    /// Print the whole chart as the Markdown of docs/chart.md
    #[arg(long, conflicts_with_all = ["json", "words"])]
    markdown: bool,
}

/// A capability, or a card that has it.
#[derive(Serialize)]
struct Entry {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pci_id: Option<String>,
    compute_cap: String,
    #[serde(flatten)]
    capability: &'static Capability,
    pinned_toolkit: Option<&'static Version>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    if arguments.words.is_empty() {
        print_chart(&arguments);
        return Ok(ExitCode::SUCCESS);
    }
    let query = arguments.words.join(" ");
    let matches = look_up(&query)?;
    if arguments.json {
        say!("{:#}", json!({ "format": FORMAT, "matches": matches }));
        return Ok(ExitCode::SUCCESS);
    }
    let names_cards = matches.iter().any(|entry| entry.pci_id.is_some());
    if names_cards && matches.len() > 1 {
        note!("{query:?} fits {} cards; a PCI id picks one", matches.len());
    }
    let mut headings = if names_cards {
        vec!["Card", "PCI id"]
    } else {
        Vec::new()
    };
    headings.extend(CAPABILITY_HEADINGS);
    say!(
        "{}",
        plain(&headings, matches.iter().map(Entry::row).collect())
    );
    Ok(ExitCode::SUCCESS)
}

fn print_chart(arguments: &Arguments) {
    let entries: Vec<Entry> = table()
        .capabilities
        .iter()
        .map(|capability| Entry::new(capability, None))
        .collect();
    let capabilities: Vec<Vec<String>> = entries.iter().map(Entry::row).collect();
    let toolkits: Vec<Vec<String>> = table().toolkits.iter().map(toolkit_row).collect();
    if arguments.json {
        say!(
            "{:#}",
            json!({ "format": FORMAT, "capabilities": entries, "toolkits": table().toolkits })
        );
    } else if arguments.markdown {
        say!("# Cards, toolkits and drivers\n");
        say!(
            "`crucible chart --markdown > docs/chart.md` writes this page from `src/compat/table.toml`."
        );
        say!(
            "[Choosing a toolkit](toolkits.md) says how to look up one card, and gives the sources."
        );
        say!(
            "\n## Capabilities\n\n{}",
            markdown(&CAPABILITY_HEADINGS, capabilities)
        );
        say!(
            "\n## Toolkits\n\nEach driver is the oldest that will do.\n\n{}",
            markdown(&TOOLKIT_HEADINGS, toolkits)
        );
    } else {
        say!("{}\n", plain(&CAPABILITY_HEADINGS, capabilities));
        say!("{}", plain(&TOOLKIT_HEADINGS, toolkits));
    }
}

fn look_up(query: &str) -> Result<Vec<Entry>> {
    let table = table();
    if let Some(device) = compat::parse_pci_id(query) {
        ensure!(
            !table.predates_table(device),
            "{query} is older than Fermi, or is not a card: the chart begins with Fermi"
        );
        let Some(capability) = table.capability_of_device(device) else {
            bail!(
                "{query} is unknown, being newer than this chart or not a card: ask by capability, such as 12.0"
            );
        };
        return Ok(vec![Entry::new(capability, Some(device))]);
    }
    let sm = compat::parse_sm(query);
    let is_named = |capability: &&Capability| {
        Some(capability.sm) == sm || capability.architecture.eq_ignore_ascii_case(query.trim())
    };
    let named = table.capabilities.iter().filter(is_named);
    let mut matches: Vec<Entry> = named.map(|named| Entry::new(named, None)).collect();
    let of_model = |model: Model| {
        Some(Entry::new(
            table.capability_of_device(model.device)?,
            Some(model.device),
        ))
    };
    // Punctuation is ignored in names, so an unknown 6.3 would find the GT 630.
    let is_numeric = sm.is_some() || query.trim().parse::<f64>().is_ok();
    let is_capability = is_numeric && query.trim().parse::<u32>().is_err();
    if matches.is_empty() && !is_capability {
        matches.extend(models::search(query).into_iter().filter_map(of_model));
    }
    ensure!(
        !matches.is_empty(),
        "{query:?} is unknown to the chart: give a card from Fermi on, as in \"GTX 1080 Ti\", 6.1, sm_89 or 10de:2805"
    );
    Ok(matches)
}

impl Entry {
    fn new(capability: &'static Capability, device: Option<u16>) -> Self {
        Self {
            name: device.and_then(models::by_device).map(|model| model.name),
            pci_id: device.map(compat::pci_id),
            compute_cap: compat::dotted(capability.sm),
            capability,
            pinned_toolkit: guard::pinned_toolkit(&[capability.sm]).ok(),
        }
    }

    fn row(&self) -> Vec<String> {
        let capability = self.capability;
        let (drivers, module) = (
            span(capability.first_driver, capability.last_driver),
            capability.module,
        );
        let card = self
            .pci_id
            .iter()
            .flat_map(|id| [self.name.unwrap_or("unnamed").to_owned(), id.clone()]);
        card.chain([
            self.compute_cap.clone(),
            format!("sm_{}", capability.sm),
            capability.architecture.clone(),
            span(
                Some(&capability.first_toolkit),
                capability.last_toolkit.as_ref(),
            ),
            if module == Module::Tegra {
                "the board's".to_owned()
            } else {
                drivers
            },
            match module {
                Module::Proprietary => "proprietary",
                Module::Open => "open",
                Module::Either => "either",
                Module::Tegra => "Tegra's",
            }
            .to_owned(),
            self.pinned_toolkit
                .map_or_else(|| "none".to_owned(), Version::to_string),
        ])
        .collect()
    }
}

fn toolkit_row(toolkit: &Toolkit) -> Vec<String> {
    vec![
        toolkit.version.to_string(),
        toolkit.floor_driver.to_string(),
        toolkit.paired_driver.to_string(),
        span(toolkit.gcc_min, Some(toolkit.gcc_max)),
        span(None, toolkit.glibc_max.as_ref()),
    ]
}

fn span<T: std::fmt::Display>(first: Option<T>, last: Option<T>) -> String {
    match (first, last) {
        (Some(first), Some(last)) => format!("{first} to {last}"),
        (Some(first), None) => format!("from {first}"),
        (None, Some(last)) => format!("up to {last}"),
        (None, None) => "current".to_owned(),
    }
}

fn plain(headings: &[&str], mut rows: Vec<Vec<String>>) -> String {
    rows.insert(0, headings.iter().map(ToString::to_string).collect());
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..headings.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, &width)| format!("{cell:width$}  "));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<String>>().join("\n")
}

fn markdown(headings: &[&str], rows: Vec<Vec<String>>) -> String {
    let head = [
        headings.join(" | "),
        vec!["---"; headings.len()].join(" | "),
    ];
    let lines = head
        .into_iter()
        .chain(rows.iter().map(|row| row.join(" | ")));
    lines
        .map(|line| format!("| {line} |"))
        .collect::<Vec<String>>()
        .join("\n")
}
