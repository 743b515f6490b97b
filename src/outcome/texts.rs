//! Reaches every text of a result that an app or a failure may have put a secret in.

use super::{StepResult, TestResult};

impl StepResult {
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        let mut texts = vec![&mut self.text, &mut self.address];
        texts.extend(self.problem.iter_mut().chain(&mut self.intent));
        texts.extend(self.announcements.iter_mut().map(|each| &mut each.text));
        for mail in &mut self.mails {
            texts.push(&mut mail.subject);
            texts.extend(&mut mail.notes);
        }
        texts.extend(&mut self.console_errors);
        texts.extend(&mut self.failed_requests);
        texts
    }
}

impl TestResult {
    /// Those of its other attempts aside.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        let mut texts = Vec::new();
        texts.extend(self.obstacle.iter_mut().map(|obstacle| &mut obstacle.why));
        texts.extend(self.repairs.iter_mut().chain(&mut self.notes));
        texts.extend(&mut self.accessibility);
        texts.extend(self.files.iter_mut().map(|file| &mut file.label));
        texts.extend(self.steps.iter_mut().flat_map(StepResult::texts_mut));
        if let Some(trials) = &mut self.trials {
            texts.extend(trials.not_scored.iter_mut().chain(&mut trials.left_alone));
            for fault in &mut trials.faults {
                texts.extend([&mut fault.name, &mut fault.subject, &mut fault.what]);
                texts.extend([&mut fault.step_text, &mut fault.why, &mut fault.remedy]);
            }
        }
        for validation in &mut self.validations {
            texts.push(&mut validation.why);
            texts.extend(&mut validation.referee);
            texts.extend(validation.files.iter_mut().map(|file| &mut file.label));
            for check in &mut validation.checks {
                texts.extend([&mut check.check, &mut check.observed]);
            }
        }
        texts
    }
}
