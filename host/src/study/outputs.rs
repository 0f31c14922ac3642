//! The outputs of a study. Each is opened before the run, so that a bad name is refused at once.

use crate::device::require;
use crate::files::{Columns, FilePath, Output, PlotFormat, TableTarget, check_not_an_input};
use crate::{Error, Result};
use std::path::Path;
use std::sync::mpsc::{Receiver, Sender, channel};

/// Refuses outputs that would replace an input, or one another.
pub fn check_outputs<'a>(
    outputs: &[&Option<FilePath>],
    inputs: impl Iterator<Item = &'a Path>,
) -> Result<()> {
    let (inputs, mut taken) = (inputs.collect::<Vec<_>>(), Vec::new());
    for output in outputs.iter().copied().flatten() {
        check_not_an_input(output, inputs.iter().copied())?;
        let place = output.canonicalize().or_else(|_| std::path::absolute(&**output)).ok();
        require!(!taken.contains(&place), "{} is given for two outputs", output.display());
        taken.push(place);
    }
    Ok(())
}

/// The file of a plot that is yet to be drawn.
pub struct PlotFile {
    format: PlotFormat,
    output: Output,
}

impl PlotFile {
    /// Starts the file, if a plot was asked for.
    pub fn open(path: Option<&Path>) -> Result<Option<Self>> {
        path.map(|path| Ok(Self { format: PlotFormat::of(path)?, output: Output::create(path)? }))
            .transpose()
    }

    /// Writes the picture that `draw` makes. The caller [finishes](Output::finish) the file.
    pub fn draw(self, draw: impl FnOnce(PlotFormat) -> Result<Vec<u8>>) -> Result<Output> {
        self.output.holding(&draw(self.format)?)
    }
}

/// Where a table goes that grows with the run: to a file, else to memory if it is to be kept.
pub struct RowSink<'a> {
    path: Option<&'a Path>,
    /// The file as it was opened before the run.
    opened: Option<TableTarget>,
    memory: Option<(Sender<Columns>, Receiver<Columns>)>,
}

impl<'a> RowSink<'a> {
    pub fn open(path: Option<&'a Path>, keep: bool) -> Result<Self> {
        Ok(Self {
            path,
            opened: path.map(TableTarget::create).transpose()?,
            memory: keep.then(channel),
        })
    }

    /// An empty table, if one is wanted. A run that starts over on another device asks again.
    pub fn target(&mut self) -> Result<Option<TableTarget>> {
        match (self.opened.take(), self.path) {
            (Some(target), _) => Ok(Some(target)),
            (None, Some(path)) if path == "-" => Err(Error::Device(
                "standard output may have some rows already; run again on the CPU".into(),
            )),
            (None, Some(path)) => TableTarget::create(path).map(Some),
            (None, None) => {
                Ok(self.memory.as_ref().map(|(sender, _)| TableTarget::Memory(sender.clone())))
            }
        }
    }

    /// The finished table, if it went to memory.
    pub fn into_table(self) -> Option<Columns> {
        self.memory?.1.try_recv().ok()
    }
}
