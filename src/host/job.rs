//! Work that would stall the window, done in the background.

use std::any::Any;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, Weak};
use std::task::Waker;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::interface::Host;

/// Dropping a job, or starting another in its place, drops its result, and ends its work as soon as that can be done.
pub struct Job<T>(Option<Running<T>>);

struct Running<T> {
    result: Receiver<Result<T, JobFailure>>,
    /// The work sees from this that its result is still wanted.
    _interest: Arc<()>,
    worker: Option<Box<dyn Send>>,
}

/// The other end of a job.
struct Promise<T> {
    result: Sender<Result<T, JobFailure>>,
    interest: Weak<()>,
    waker: Waker,
}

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
    fn promised(waker: Waker) -> (Running<T>, Promise<T>) {
        let ((sender, receiver), interest) = (channel(), Arc::new(()));
        let promise = Promise { result: sender, interest: Arc::downgrade(&interest), waker };
        (Running { result: receiver, _interest: interest, worker: None }, promise)
    }

    /// A job that ends when the function beside it is called. `waker` is woken when any job ends.
    pub fn awaited(waker: Waker) -> (Self, impl FnOnce(T) + Send) {
        let (running, promise) = Self::promised(waker);
        (Self(Some(running)), move |result| promise.keep(Ok(result)))
    }

    /// For short work: a web page waits for it.
    pub fn start(host: &dyn Host, waker: Waker, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let mut work = Some(work);
        Self::start_in_slices(host, waker, move || work.take().map(|work| work()))
    }

    /// `slice` does a few milliseconds' work, and is called until it gives the result.
    pub fn start_in_slices(
        host: &dyn Host,
        waker: Waker,
        mut slice: impl FnMut() -> Option<T> + Send + 'static,
    ) -> Self {
        let (running, promise) = Self::promised(waker);
        host.spawn(Box::new(move || match caught(&mut slice).transpose() {
            Some(result) => {
                promise.keep(result);
                ControlFlow::Break(())
            }
            None if promise.interest.strong_count() == 0 => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        }));
        Self(Some(running))
    }

    /// For work of any length, which can ask whether it is still wanted. On a page a worker does it, so `finish` gets a
    /// copy of its message and may not see what it has changed in `state`.
    pub fn start_long<S: Send + 'static, M: Serialize + DeserializeOwned + 'static>(
        host: &dyn Host,
        waker: Waker,
        mut state: S,
        work: impl FnOnce(&mut S, &dyn Fn() -> bool) -> M + Send + 'static,
        finish: impl FnOnce(S, M) -> T + Send + 'static,
    ) -> Self {
        let (mut running, promise) = Self::promised(waker);
        let Some(page) = host.page() else {
            let interest = promise.interest.clone();
            let mut whole = Some(move || {
                let message = work(&mut state, &|| interest.strong_count() > 0);
                (interest.strong_count() > 0).then(|| finish(state, message))
            });
            host.spawn(Box::new(move || {
                whole.take().and_then(|whole| caught(whole).transpose()).into_iter().for_each(|it| promise.keep(it));
                ControlFlow::Break(())
            }));
            return Self(Some(running));
        };
        let state = Arc::new(Mutex::new(Some(state)));
        let in_worker = state.clone();
        let task = move || {
            let message = in_worker.lock().ok().and_then(|mut state| Some(work(state.as_mut()?, &|| true)));
            message.and_then(|message| serde_json::to_string(&message).ok()).unwrap_or_default()
        };
        let ended = move |text: Result<String, String>| {
            let message = text.and_then(|text| serde_json::from_str(&text).map_err(|cause| cause.to_string()));
            if let Some(state) = state.lock().ok().and_then(|mut state| state.take()) {
                promise.keep(message.map(|message| finish(state, message)).map_err(JobFailure));
            }
        };
        running.worker = Some(page.run_in_worker(Box::new(task), Box::new(ended)));
        Self(Some(running))
    }

    pub fn is_busy(&self) -> bool {
        self.0.is_some()
    }

    /// Gives the result once, when it is ready.
    pub fn finished(&mut self) -> Option<Result<T, JobFailure>> {
        let result = self.0.as_ref()?.result.try_recv().ok()?;
        self.0 = None;
        Some(result)
    }
}

impl<T> Promise<T> {
    fn keep(&self, result: Result<T, JobFailure>) {
        _ = self.result.send(result);
        self.waker.wake_by_ref();
    }
}

/// The work owns what it changes, so a panic leaves nothing half done for others to see.
fn caught<T>(work: impl FnOnce() -> T) -> Result<T, JobFailure> {
    catch_unwind(AssertUnwindSafe(work)).map_err(JobFailure::of)
}

impl JobFailure {
    fn of(panic: Box<dyn Any + Send>) -> Self {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Self(message.unwrap_or("it gave no reason").to_owned())
    }
}

#[cfg(test)]
mod tests {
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
