//! What the doctor says.

use std::fmt;

use serde::Serialize;

/// The labels are part of the output's format: add to them, but never rename one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Healthy,
    CouldNotTell,

    CardTooOld,
    CardsNeedDifferentModules,
    DriverTooNewForCard,
    DriverTooOldForCard,
    WrongModuleFlavour,
    ModuleMissingForKernel,
    NouveauBound,
    SecureBootRejectsModule,
    DriverNotInstalled,
    ModuleNotLoaded,

    StubLibcuda,
    LibcudaNotFound,
    LibcudaBroken,
    LinuxDriverUnderWsl,
    DriverLibraryMismatch,
    CudaError,
    CardNotListed,
    NvidiaSmiHangs,

    NvccBroken,
    ToolkitTooNewForCard,
    ToolkitTooOldForCard,
    DriverTooOldForToolkit,
    PtxTooNewForDriver,
    GccTooNew,
    GccTooOld,
    GccNotFound,
    GlibcTooNew,

    UnversionedToolkitPackage,
    RepositoryNotPinned,
    DriverFollowsNewest,
    ReleaseUpgradePrompt,
    OsHold,
    DriverHold,
    ToolkitHold,
}

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Info,
}

/// Prints as one sentence: the message, a colon, and the fix.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub cause: Cause,
    pub severity: Severity,
    pub message: String,
    pub fix: String,
}

impl Cause {
    pub fn error(self, message: impl Into<String>, fix: impl Into<String>) -> Finding {
        self.finding(Severity::Error, message, fix)
    }

    pub fn warning(self, message: impl Into<String>, fix: impl Into<String>) -> Finding {
        self.finding(Severity::Warning, message, fix)
    }

    pub fn info(self, message: impl Into<String>, fix: impl Into<String>) -> Finding {
        self.finding(Severity::Info, message, fix)
    }

    pub fn finding(
        self,
        severity: Severity,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Finding {
        Finding {
            cause: self,
            severity,
            message: message.into(),
            fix: fix.into(),
        }
    }
}

impl Finding {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.message, self.fix)
    }
}
