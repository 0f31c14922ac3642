//! Chunks that are too long to wait for, and are saved and resumed in the middle.

use super::{EXAMPLE_MASK, folder_on};
use crate::support::Suite;
use anyhow::{Result, ensure};
use samebits::orbits::coverage::{self, CoverageStudy, Places, Serving};
use samebits::orbits::epfd::{self, EpfdStudy, Mask, Receiver};
use samebits::orbits::events::EventSearch;
use samebits::orbits::{EarthModel, FiledSystem, Fleet, Site};
use samebits::parts::{Divisible, Draft, Recipient};
use samebits::time::{SECOND, Times};
use samebits::{Device, Error};
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::process::Stdio;
use std::time::{Duration, Instant};

pub fn register(suite: &mut Suite) {
    suite.on_each_device(a_draft_resumes_to_the_same_words);
    suite.once(a_fine_map_is_saved_within_its_first_chunk);
}

/// Gathers a sweep's records. It can offer a draft, or stop the sweep at its first.
#[derive(Default)]
struct Gathered {
    records: Vec<(Range<u64>, Vec<u64>)>,
    draft: Option<Draft>,
    stops: bool,
}

impl Recipient for Gathered {
    fn take(&mut self, steps: Range<u64>, words: Vec<u64>) -> samebits::Result<()> {
        self.records.push((steps, words));
        Ok(())
    }

    fn report_progress(&mut self, _: u64) {}

    fn is_due(&self) -> bool {
        false
    }

    fn save_draft(&mut self, draft: &Draft) -> samebits::Result<()> {
        if self.stops {
            self.draft = Some(draft.clone());
            return Err(Error::Interrupted);
        }
        Ok(())
    }

    fn take_draft(&mut self, _: &Range<u64>) -> Option<Draft> {
        self.draft.take()
    }
}

/// Stops a study in its first chunk on one thread, and resumes it on a device.
fn check_resumes(device: &Device, study: &dyn Divisible) -> Result<()> {
    let slow = Device::cpu_with(samebits::device::InstructionSet::available()[0], 1)?;
    let mut stopped = Gathered { stops: true, ..Gathered::default() };
    assert!(study.sweep(&slow, 0..study.steps(), &mut stopped).is_err());
    let draft = stopped.draft.expect("it stopped at one");
    assert!(draft.done < draft.units && draft.words.iter().any(|&word| word != 0));

    let resume = |draft| -> Result<_> {
        let mut gathered = Gathered { draft, ..Gathered::default() };
        study.sweep(device, 0..study.steps(), &mut gathered)?;
        Ok(gathered.records)
    };
    let whole = resume(None)?;
    assert!(whole.len() == 1 && resume(Some(draft.clone()))? == whole);
    // What the draft holds is used, and not run again.
    let mut marked = draft;
    *marked.words.last_mut().expect("it has words") ^= 1;
    assert!(resume(Some(marked))? != whole);
    Ok(())
}

fn a_draft_resumes_to_the_same_words(device: &Device) -> Result<()> {
    let system = FiledSystem::built_in("starlink-gen2")?;
    let site = |n: u32| {
        let (lat, lon) = (f64::from(n % 61) - 30.0, f64::from(n * 7 % 360));
        Site::geodetic(None, lat, lon, 0.0, EarthModel::S1503)
    };
    let sites = (0..400).map(site).collect::<Result<Vec<_>, _>>()?;
    let fleet = Fleet::of_filed(&system, Times::new(0, 20 * SECOND, SECOND)?);

    let rules =
        coverage::Rules { min_elevation_deg: 40.0, exclusion_deg: 9.0, serving: Serving::Highest };
    check_resumes(device, &CoverageStudy::new(&fleet, Places::Stations(sites.clone()), rules)?)?;

    let mask = Mask::parse("example", EXAMPLE_MASK)?;
    let rules = epfd::Rules { exclusion_deg: 9.0, min_elevation_deg: 25.0, nco: 2 };
    let receiver = Receiver::new(&mask, 0.6, None, None)?;
    check_resumes(device, &EpfdStudy::new(&fleet, (&mask, rules), receiver, &sites[..3], &[9.0])?)?;

    let fleet = Fleet::of_filed(&system, Times::new(0, 60 * SECOND, SECOND)?);
    let sites = (0..3000).map(site).collect::<Result<Vec<_>, _>>()?;
    check_resumes(device, &EventSearch::new(&fleet, &sites, 70.0, 40.0, None)?)
}

/// The first chunk of this map would take hours.
fn a_fine_map_is_saved_within_its_first_chunk() -> Result<()> {
    let folder = folder_on(&Device::cpu())?;
    let long = "coverage --constellation starlink-gen2 --grid 1 --exclusion 9 --min-elevation 25 \
        --step 10s --threads 1 --checkpoint kept";
    let (mut child, began) = (folder.command(long).stderr(Stdio::null()).spawn()?, Instant::now());
    // The header, then a draft: its head, two counts, ten words a place, 182 a band, and a checksum.
    let whole = 56 + 8 * (3 + 2 + 10 * 64_800 + 1);
    let is_saved = || folder.path("kept").metadata().is_ok_and(|file| file.len() > whole);
    while !is_saved() && began.elapsed() < Duration::from_secs(100) {
        std::thread::sleep(Duration::from_millis(20));
    }
    std::thread::sleep(Duration::from_millis(500));
    child.kill()?;
    child.wait()?;
    ensure!(is_saved(), "nothing was saved");

    let mut child = folder.command(long).stderr(Stdio::piped()).spawn()?;
    let said = BufReader::new(child.stderr.take().expect("it is piped")).lines().next();
    child.kill()?;
    child.wait()?;
    ensure!(said.transpose()?.is_some_and(|line| line.starts_with("resuming from kept")));
    Ok(())
}
