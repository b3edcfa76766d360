//! Reporting to Python from a job that runs without the GIL.

use pyo3::prelude::*;

/// Runs `job` without the GIL, with a function that passes progress on to `report`.
///
/// That function returns false after Ctrl-C or an exception in `report`, which is then raised.
pub fn reporting<T: Send>(
    py: Python<'_>,
    report: Option<&Py<PyAny>>,
    job: impl FnOnce(&mut (dyn FnMut(u64) -> bool + Send)) -> T + Send,
) -> PyResult<T> {
    let mut raised = Ok(());
    let mut proceed = |done: u64| {
        if let Some(report) = report {
            raised = Python::attach(|py| {
                py.check_signals().and_then(|()| report.call1(py, (done,)).map(drop))
            });
        }
        raised.is_ok()
    };
    let result = py.detach(|| job(&mut proceed));
    raised.map(|()| result)
}
