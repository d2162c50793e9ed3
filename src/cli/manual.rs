//! `crucible completions` and `crucible man`, both made from the one definition of the flags.

use std::process::ExitCode;

use anyhow::Result;
use clap_complete::Shell;
use clap_mangen::Man;

/// Print completions for a shell
#[derive(Debug, clap::Args)]
pub struct Arguments {
    shell: Shell,
}

pub fn completions(arguments: Arguments, mut program: clap::Command) -> Result<ExitCode> {
    let name = program.get_name().to_owned();
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut program, name, &mut script);
    say!("{}", String::from_utf8(script)?.trim_end());
    Ok(ExitCode::SUCCESS)
}

/// One page: the training flags, then a section for each other command.
pub fn man(program: clap::Command) -> Result<ExitCode> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    // The usual list of commands refers to a page for each, and there is only this one.
    let page = Man::new(program.clone());
    let mut roff = Vec::new();
    page.render_title(&mut roff)?;
    page.render_name_section(&mut roff)?;
    page.render_synopsis_section(&mut roff)?;
    page.render_description_section(&mut roff)?;
    page.render_options_section(&mut roff)?;
    say!("{}", String::from_utf8(roff)?.trim_end());
    let others = program
        .get_subcommands()
        .filter(|command| command.get_name() != "train");
    others.into_iter().try_for_each(section)?;
    Ok(ExitCode::SUCCESS)
}

fn section(command: &clap::Command) -> Result<()> {
    if command.is_hide_set() {
        return Ok(());
    }
    let page = Man::new(command.clone());
    let mut roff = Vec::new();
    page.render_synopsis_section(&mut roff)?;
    page.render_description_section(&mut roff)?;
    page.render_options_section(&mut roff)?;
    let title = command.get_bin_name().unwrap_or(command.get_name());
    say!(".SH \"{}\"", title.to_uppercase());
    for line in String::from_utf8(roff)?.lines() {
        say!("{}", if line.starts_with(".SH") { ".PP" } else { line });
    }
    command.get_subcommands().try_for_each(section)
}
