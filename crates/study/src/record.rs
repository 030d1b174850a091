//! The recordings of a run's matches.

use crate::error::ensure;
use crate::sealed::checksum;
use crate::{Conditions, Error, Schedule, Shard, Subject, Trial};
use retick_core::{Factory, Game, Setup};
use retick_net::Model;
use retick_recording::{
    Header, Options, Reader, RecordingFile, Replace, Sameness, WriteError, Writer, finished_name,
    is_part_of,
};
use std::fs;
use std::path::{Path, PathBuf};

/// The note of a recording that says which run it is of.
const RUN_NOTE: &str = "run";

/// Takes the confirmed ticks of one match, and writes them if the run records its matches.
pub struct Recorder<G: Game>(Option<(PathBuf, Writer<G>)>);

fn failed(path: &Path) -> impl Fn(WriteError) -> Error {
    move |error| Error::new(error).within(path.display())
}

/// Where and how one match is to be recorded.
#[derive(Clone, Debug)]
pub(crate) struct PlannedRecording {
    path: PathBuf,
    replace: Replace,
    options: Options,
}

impl Conditions<'_> {
    /// The recorder of the match that starts from `setup`.
    pub fn recorder<G: Game>(
        &self,
        factory: &Factory<G>,
        setup: &Setup<G::Config>,
    ) -> Result<Recorder<G>, Error> {
        let Some(PlannedRecording { path, replace, options }) = &self.recording else {
            return Ok(Recorder(None));
        };
        let file = RecordingFile::create(path, *replace).map_err(WriteError::from);
        let writer = file
            .and_then(|file| Writer::new(factory, file, setup, options))
            .map_err(failed(path))?;
        Ok(Recorder(Some((path.clone(), writer))))
    }
}

impl<G: Game> Recorder<G> {
    /// Takes the next confirmed tick: its inputs, and the state after it.
    pub fn push(&mut self, inputs: &[G::Input], after: &G::State) -> Result<(), Error> {
        let Some((path, writer)) = &mut self.0 else { return Ok(()) };
        writer.push(inputs, after, None).map_err(failed(path))
    }

    /// Ends the recording.
    pub fn finish(self) -> Result<(), Error> {
        self.0.map_or(Ok(()), |(path, writer)| writer.finish().map_err(failed(&path)))
    }
}

/// The folder that a run records into.
pub(crate) struct Folder<'a, S: Subject> {
    path: &'a Path,
    schedule: &'a Schedule<'a, S>,
    run: String,
    detail: bool,
    replace: Replace,
}

impl<'a, S: Subject> Folder<'a, S> {
    /// Refuses, before any match is played, a run that would replace files that are not its own.
    pub fn create(
        path: &'a Path,
        schedule: &'a Schedule<'a, S>,
        options: &crate::Options,
    ) -> Result<Self, Error> {
        let plan = &schedule.plan;
        fs::create_dir_all(path).map_err(|error| Error::new(error).within(path.display()))?;
        // Not the whole plan, so that a match has the same bytes among more models or matches.
        let run = checksum(serde_json::to_value((
            plan.method,
            &plan.fingerprint,
            plan.seed,
            &plan.points,
        ))?);
        let replace = if options.record_force { Replace::Anything } else { Replace::SameMatch };
        let folder = Folder { path, schedule, run, detail: options.record_detail, replace };
        if replace == Replace::SameMatch {
            folder.check_names(options.shard.unwrap_or(Shard::WHOLE))?;
        }
        Ok(folder)
    }

    fn check_names(&self, shard: Shard) -> Result<(), Error> {
        for trial in shard
            .part_of(self.schedule.plan.trial_count())
            .map(|number| self.schedule.plan.trial(number))
        {
            for &model in &self.schedule.plan.models {
                let file = self.file(trial, model);
                let is_free = !file.metadata().is_ok_and(|found| found.len() > 0);
                ensure!(
                    is_free || self.own_header(trial, model).is_some(),
                    "--record would replace {}, which is not a recording of the same match. Name \
                     another folder, or add --force",
                    file.display()
                );
            }
        }
        Ok(())
    }

    /// The file is `rewind-007.rtk`, or in a sweep `point2-rewind-007.rtk`.
    fn file(&self, trial: Trial, model: Model) -> PathBuf {
        let is_sweep = self.schedule.plan.points.len() > 1;
        let point = if is_sweep { format!("point{}-", trial.point) } else { String::new() };
        self.path.join(format!("{point}{model}-{:03}.rtk", trial.index + 1))
    }

    pub fn recording(&self, trial: Trial, model: Model) -> PlannedRecording {
        let Conditions { point, network, statement, .. } = self.schedule.conditions(trial, model);
        let options = Options::default()
            .note("model", model)
            .note("scenario", &self.schedule.plan.scenario)
            .note("link", &point.link)
            .note("netcode", statement)
            .note("network", format_args!("{:016x}", network.fingerprint()))
            .note(RUN_NOTE, &self.run)
            .detail(self.detail);
        PlannedRecording { path: self.file(trial, model), replace: self.replace, options }
    }

    /// The header of a match's file, if its notes say that this run wrote it.
    fn own_header(&self, trial: Trial, model: Model) -> Option<Header> {
        let planned = self.recording(trial, model);
        let header = Reader::open(&planned.path).ok()?.header().clone();
        (header.notes == planned.options.notes).then_some(header)
    }

    /// Whether every match of a trial is there, as this run would record it.
    pub fn has(&self, trial: Trial) -> bool {
        let is_there =
            |&model| self.own_header(trial, model).is_some_and(|it| it.detail == self.detail);
        self.schedule.plan.models.iter().all(is_there)
    }

    /// Removes the drafts that interrupted runs have left of matches that are now whole.
    pub fn remove_stale_drafts(&self) -> Result<(), Error> {
        let remove = || {
            for entry in fs::read_dir(self.path)? {
                let draft = entry?.path();
                let Some(finished) = finished_name(&draft) else { continue };
                if self.is_of_this_run(&draft) && is_part_of(&draft, &finished, Sameness::States) {
                    // Another shard may have been first, and a draft that stays does no harm.
                    let _ = fs::remove_file(draft);
                }
            }
            Ok(())
        };
        remove().map_err(|error: Error| error.within(self.path.display()))
    }

    fn is_of_this_run(&self, file: &Path) -> bool {
        let note = (RUN_NOTE.to_owned(), self.run.clone());
        file.is_file() && Reader::open(file).is_ok_and(|it| it.header().notes.contains(&note))
    }
}
