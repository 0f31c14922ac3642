//! Each command's flags. They have no defaults or checks of their own: those are the library's.

/// Declares flags that are the fields of one of the library's `Options`, and the conversion to it.
/// So an option that has no flag does not compile, unless it is given a value after the type's name.
macro_rules! flags {
    ($($(#[$outer:meta])* $name:ident for $options:path $(where $fixed:ident = $value:expr)? => {
        $($(#[$inner:meta])* $field:ident: $type:ty,)*
    })*) => {$(
        #[derive(clap::Args)]
        $(#[$outer])*
        pub struct $name {
            $($(#[$inner])* pub $field: $type,)*
        }

        impl From<$name> for $options {
            fn from(flags: $name) -> Self {
                Self { $($field: flags.$field.into(),)* $($fixed: $value)? }
            }
        }

        impl $crate::cli::flags::Flags for $name {
            type Options = $options;
        }
    )*};
}

pub mod arrays;
pub mod lava;
pub mod orbits;

use super::{Printer, summary::Summary};
use crate::files::FilePath;
use crate::study::{self, Context, LongStudy, Study, parts::Part};
use crate::{Result, device::Message, scaffold, verify};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

/// A struct that [`flags!`] declared.
pub trait Flags: clap::Args + Into<Self::Options> {
    type Options;

    fn options(self) -> Self::Options {
        self.into()
    }
}

flags! {
    #[command(next_help_heading = "Long runs")]
    Checkpoints for study::Checkpoints where automatic = true => {
        /// Save the run's progress in this file, and resume from it [default: a file beside the
        /// output, which is removed when the run ends]
        #[arg(long, value_name = "FILE")]
        checkpoint: Option<FilePath>,
        /// Run nothing, and give the result of the parts in these checkpoints
        #[arg(long, value_name = "FILE", num_args = 1..)]
        merge: Vec<FilePath>,
    }
    New for scaffold::Options => {
        /// The crate's folder, which must be new or empty
        #[arg(value_name = "DIR")]
        folder: FilePath,
        /// The samebits that the crate depends on: the folder of a checkout, or a git URL [default:
        /// the source that this program was built from]
        #[arg(long, value_name = "PATH|URL")]
        source: Option<String>,
        /// A commit or tag of the source, to use in place of a folder's files or a URL's default branch
        #[arg(long, value_name = "REV")]
        rev: Option<String>,
    }
    Verify for verify::Options => {
        /// Instead compare the CPU with a GPU on every f32, and on 10^9 f64s; takes minutes
        #[arg(long)]
        exhaustive: bool,
        /// Move one result by one unit in the last place, to see the check fail
        #[arg(long)]
        spoil: bool,
    }
}

/// The flags of a study that can also be run in parts.
#[derive(clap::Args)]
pub struct Long<F: Flags> {
    #[command(flatten)]
    pub study: F,
    /// Run only the Kth of N equal parts, into the file that --checkpoint names
    #[arg(long, value_name = "K/N", help_heading = "Long runs")]
    part: Option<Part>,
}

impl<F: Flags<Options: LongStudy<Report: Summary>>> Long<F> {
    pub fn run(self, context: &dyn Context, out: &mut Printer) -> Result<()> {
        match self.part {
            Some(part) => out.show(&self.study.options().run_part(part, context)?),
            None => out.show(&self.study.options().run(context)?),
        }
    }
}

/// Reads one of the words of a library enum, whose doc comments become their help.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: strum::VariantArray + strum::EnumMessage + Clone + Send + Sync,
    T: std::str::FromStr<Err = strum::ParseError>,
{
    let words = T::VARIANTS.iter().filter_map(|variant| {
        let (word, aliases) = variant.get_serializations().split_first()?;
        let help = variant.get_documentation().map(|help| help.trim_end_matches('.'));
        Some(PossibleValue::new(word).aliases(aliases).help(help))
    });
    PossibleValuesParser::new(words).try_map(|word| word.parse())
}

/// Whether a study's table is sent to standard output, by `-` in place of its file.
pub fn writes_table_to_stdout(matches: &clap::ArgMatches) -> bool {
    let Some((_, flags)) = matches.subcommand() else { return false };
    let is_dash =
        |id| matches!(flags.try_get_one::<FilePath>(id), Ok(Some(path)) if **path == *"-");
    is_dash("output") || is_dash("distribution")
}

/// A message with its options written as flags.
pub fn spelled(message: &Message) -> String {
    message.spelled(|name, value| {
        format!("--{} {}", name.replace('_', "-"), value.unwrap_or_default()).trim_end().to_owned()
    })
}
