"""Terminal output: a progress bar while a run works, then its results or the cause of failure."""

import logging
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

PROGRESS_BAR_VARIABLE = "FINDK_PROGRESS_BAR"  # set by the findk command
DEFERRED_MESSAGES_VARIABLE = "FINDK_DEFERRED_MESSAGES"  # jobs' messages are printed at the end
MESSAGE_FILE = "message.txt"
ERROR_PREFIX = "findk: "
CONTROL_CHARACTER = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")  # a terminal would interpret it
SUPPRESSED_EVENTS = {
    *("job_info", "job_started", "job_finished", "progress"),
    *("run_info", "resources_info", "workflow_started"),
}
SUPPRESSED_PREFIXES = (
    *("Select jobs", "Building DAG", "Using shell"),
    *("Conda environments", "Assuming unres"),
)
JOB_FAILURE_PREFIXES = (
    "RuleException",
    "Exiting because a job",
    "WorkflowError:\nAt least one job",
)


def remove_control_characters(text: str) -> str:
    return CONTROL_CHARACTER.sub(" ", text)


def _get_event(record: logging.LogRecord) -> str:
    return str(getattr(record, "event", "")).lower()


def _should_display(record: logging.LogRecord) -> bool:
    is_suppressed = str(record.msg).startswith(SUPPRESSED_PREFIXES)
    return not is_suppressed and _get_event(record) not in SUPPRESSED_EVENTS


def _should_interrupt_bar(record: logging.LogRecord) -> bool:
    """Warnings and errors do, except Snakemake's about a failed job, whose own message follows."""
    is_job_failure = str(record.msg).startswith(JOB_FAILURE_PREFIXES)
    is_job_failure |= _get_event(record) == "job_error"
    return record.levelno >= logging.WARNING and not is_job_failure


class ProgressLogHandler(logging.Handler):
    """Follows Snakemake's log, to draw the bar and to record which jobs ran and which failed."""

    def __init__(self, logger: logging.Logger, quiet: bool, show_bar: bool) -> None:
        super().__init__()
        self.job_directories: list[Path] = []
        self.failed_logs: list[Path] = []
        self.bar: Any = None
        self.show_bar = quiet and show_bar
        # Snakemake's log file stays unfiltered.
        self.console_handlers = [
            handler for handler in logger.handlers if not isinstance(handler, logging.FileHandler)
        ]
        for handler in self.console_handlers if quiet else ():
            handler.addFilter(_should_display)
        logger.addHandler(self)

    def emit(self, record: Any) -> None:
        event = _get_event(record)
        if event == "run_info" and self.show_bar:
            from tqdm import tqdm

            for handler in self.console_handlers:
                handler.addFilter(_should_interrupt_bar)
            layout = "{percentage:3.0f}% |{bar:30}| {n}/{total} jobs, {elapsed}  {desc}"
            self.bar = tqdm(
                total=record.stats["total"], bar_format=layout, leave=False, disable=None
            )
        elif event == "job_info":
            self.job_directories += map(Path, list(record.output)[:1])
            if self.bar is not None:
                self.bar.set_description_str(record.rule_name)
        elif event == "progress" and self.bar is not None:
            self.bar.update(record.done - self.bar.n)
        elif event == "job_error":
            self.failed_logs += (Path(str(log).partition(" (check log")[0]) for log in record.log)

    def read_job_messages(self) -> list[str]:
        paths = (directory / MESSAGE_FILE for directory in self.job_directories)
        return [path.read_text("utf-8") for path in paths if path.is_file()]

    def read_failure_cause(self) -> str:
        for log in self.failed_logs:
            with suppress(OSError):
                if message := f"\n{log.read_text('utf-8')}".partition(f"\n{ERROR_PREFIX}")[2]:
                    return message.strip()
        logs = ", ".join(str(log) for log in self.failed_logs if log.exists())
        return (
            "A job was stopped, or the disk or the memory ran out. "
            "Run the same command again: it carries on from the finished stages."
        ) + (logs and f"\nIf it stops again, see {logs}.")

    def print_final_lines(self, lines: list[str]) -> None:
        if self.bar is not None:
            self.bar.close()
        print(remove_control_characters("\n".join(["", *filter(None, lines), ""])), file=sys.stderr)
