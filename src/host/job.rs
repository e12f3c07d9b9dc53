//! Work that would stall the window, done in the background.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, channel};
use std::task::Waker;

use super::interface::Host;

/// Dropping a job, or starting another in its place, drops its result.
pub struct Job<T>(Option<Receiver<Result<T, JobFailure>>>);

/// The job panicked, with this message.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the work stopped because of a fault in fbdsim: {0}")]
pub struct JobFailure(String);

impl<T> Default for Job<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Send + 'static> Job<T> {
    /// `waker` is woken when the work has ended, whether it returned or panicked.
    pub fn start(host: &dyn Host, waker: Waker, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (sender, receiver) = channel();
        host.spawn(Box::new(move || {
            // The work owns what it changes, so a panic leaves nothing half done for others to see.
            _ = sender.send(catch_unwind(AssertUnwindSafe(work)).map_err(JobFailure::of));
            waker.wake();
        }));
        Self(Some(receiver))
    }

    pub fn is_busy(&self) -> bool {
        self.0.is_some()
    }

    /// Gives the result once, when it is ready.
    pub fn finished(&mut self) -> Option<Result<T, JobFailure>> {
        let result = self.0.as_ref()?.try_recv().ok()?;
        self.0 = None;
        Some(result)
    }
}

impl JobFailure {
    fn of(panic: Box<dyn Any + Send>) -> Self {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Self(message.unwrap_or("it gave no reason").to_owned())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::mpsc::Sender;
    use std::task::Wake;

    use super::*;
    use crate::host::Desktop;

    struct Bell(Sender<()>);

    impl Wake for Bell {
        fn wake(self: Arc<Self>) {
            self.0.send(()).unwrap();
        }
    }

    fn outcome_of(work: fn() -> u32) -> Result<u32, JobFailure> {
        let (bell, rung) = channel();
        let mut job = Job::start(&Desktop, Arc::new(Bell(bell)).into(), work);
        rung.recv().unwrap();
        let outcome = job.finished().unwrap();
        assert!(!job.is_busy() && job.finished().is_none());
        outcome
    }

    #[test]
    fn a_job_wakes_its_owner_and_ends_whether_it_returns_or_panics() {
        assert_eq!(outcome_of(|| 7).unwrap(), 7);
        assert!(outcome_of(|| panic!("no such node")).unwrap_err().to_string().ends_with(": no such node"));
        assert!(outcome_of(|| "x".parse().unwrap()).unwrap_err().to_string().contains("ParseIntError"));
    }
}
