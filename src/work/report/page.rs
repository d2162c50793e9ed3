//! Packs the files of `page/` and a report's data into one HTML file.

use std::collections::BTreeMap;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use super::model::Report;

/// Each file's name and text.
macro_rules! embed {
    ($folder:literal: $($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!($folder, $name)))),+]
    };
}

const TEMPLATE: &str = include_str!("page/index.html");
const SLOT: &str = "<!-- embedded files -->";
const STYLES: &[(&str, &str)] = embed!("page/style/":
    "theme.css", "layout.css", "widgets.css", "tables.css", "charts.css", "replay.css",
);
const SCRIPTS: &[(&str, &str)] = embed!("page/script/":
    "arena.js", "chart.js", "curves.js", "dom.js", "format.js", "lineage.js", "main.js",
    "player.js", "replays.js", "scale.js", "standings.js", "summary.js", "toolchains.js",
    "widgets.js",
);

pub fn render(report: &Report) -> Result<String> {
    let styles: String = STYLES.iter().map(|&(_, text)| text).collect();
    // An import map of data URLs lets the scripts stay real modules, with no bundler.
    let imports: BTreeMap<_, _> = (SCRIPTS.iter())
        .map(|(name, text)| {
            let url = format!(
                "data:text/javascript;base64,{}",
                BASE64_STANDARD.encode(text)
            );
            (format!("report/{name}"), url)
        })
        .collect();
    let (imports, data) = (inert_json(&imports)?, inert_json(report)?);
    let embedded = format!(
        "<style>\n{styles}</style>\n\
         <script type=\"importmap\">{{\"imports\":{imports}}}</script>\n\
         <script type=\"application/json\" id=\"data\">{data}</script>"
    );
    Ok(TEMPLATE.replacen(SLOT, &embedded, 1))
}

/// JSON that cannot end its script element, whatever its strings hold: HTML reacts only to `<`
/// there, and JSON has that only inside strings, where the escape means the same.
fn inert_json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?.replace('<', "\\u003c"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn every_imported_module_is_embedded() {
        let sources = SCRIPTS.iter().map(|&(_, text)| text).chain([TEMPLATE]);
        let mut imported: Vec<_> = (sources.flat_map(str::lines))
            .filter(|line| !line.contains("@import"))
            .filter_map(|line| line.split_once("\"report/")?.1.strip_suffix("\";"))
            .collect();
        imported.sort_unstable();
        imported.dedup();
        assert_eq!(
            imported,
            SCRIPTS.iter().map(|&(name, _)| name).collect::<Vec<_>>()
        );
    }

    proptest! {
        #![proptest_config(crate::formats::testing::seeded())]

        #[test]
        fn any_text_comes_back_whole_and_opens_no_tag(text in r#"(</script>|<!--|\\|"|.){0,12}"#) {
            let json = inert_json(&text).unwrap();
            prop_assert!(!json.contains('<'));
            prop_assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
        }
    }
}
