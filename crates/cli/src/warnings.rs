//! Which warnings are printed, and which are errors.

use std::collections::HashSet;
use std::path::Path;

use clap::builder::PossibleValuesParser;
use wavesmith::{Error, WarningKind};
use wavesmith_report::Remark;

use crate::output::{Console, describe};

const ALL: &str = "all";

#[derive(clap::Args)]
pub struct WarningArgs {
    /// Do not print these warnings
    #[arg(long, value_name = "WARNING", value_delimiter = ',', value_parser = kinds())]
    allow: Vec<String>,
    /// Fail on these warnings
    #[arg(long, value_name = "WARNING", value_delimiter = ',', value_parser = kinds(), hide_possible_values = true)]
    deny: Vec<String>,
}

fn kinds() -> PossibleValuesParser {
    PossibleValuesParser::new(WarningKind::ALL.map(WarningKind::name).into_iter().chain([ALL]))
}

pub struct Warnings<'a> {
    args: &'a WarningArgs,
    /// Variants of one source share their lines, and each line is told once.
    told: HashSet<(String, String)>,
}

impl<'a> Warnings<'a> {
    pub fn new(args: &'a WarningArgs) -> Self {
        Self { args, told: HashSet::new() }
    }

    /// Prints an input's warnings, and gives the first that is denied as an error. A kind's own name outranks `all`.
    pub fn tell<'r>(
        &mut self,
        console: &mut Console,
        input: &Path,
        warnings: impl IntoIterator<Item = &'r Remark>,
    ) -> Result<(), Error> {
        let mut verdict = Ok(());
        for Remark { kind, place, message } in warnings {
            let rank = |names: &[String]| [ALL, kind].iter().rposition(|name| names.iter().any(|given| given == name));
            let (allowed, denied) = (rank(&self.args.allow), rank(&self.args.deny));
            let warning = Error { message: format!("{message} [{kind}]"), place: place.clone() };
            let place = place.clone().unwrap_or_else(|| input.display().to_string());
            if denied.is_some() && denied >= allowed && verdict.is_ok() {
                verdict = Err(warning);
            } else if allowed <= denied && self.told.insert((place, message.clone())) {
                console.note(format_args!("warning: {}", describe(input, &warning).replace(char::is_control, " ")));
            }
        }
        verdict
    }
}
