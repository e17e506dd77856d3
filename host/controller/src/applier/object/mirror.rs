//! Adds an applied object's status to its report, if the Work asks for that.

use leeway_engine::apply::{Report, State};

use super::state::{KnownStatus, ObjectSync};
use crate::applier::live::{Live, hash};
use crate::server::Error;

impl ObjectSync<'_> {
    /// `live` is the object as it is after any write.
    pub(super) fn with_status(&mut self, report: Report, live: Option<&Live>) -> Result<Report, Error> {
        let known = self.memory.status.take();
        let (Some(redactor), Some(live), State::Applied(_)) = (&self.context.redactor, live, &report.state) else {
            return Ok(report);
        };
        let inputs = hash(&(live.resource_version(), self.object.api_version(), redactor.inputs()));
        let status = match known.filter(|known| known.inputs == inputs) {
            Some(known) => known.status,
            None => redactor.observe(self.object, live.parse()?),
        };
        self.memory.status = Some(KnownStatus { inputs, status: status.clone() });
        Ok(Report { status, is_status_withheld: redactor.withholds(self.object.id()), ..report })
    }
}
