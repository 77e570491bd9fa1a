"""One invocation of Snakemake: its settings and plan, its safety checks, and its start and end."""

import atexit
import gc
import json
import logging
import os
import sys
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from findk.configuration import read_yaml, resolve_settings
from findk.errors import UserError, exit_on_user_error
from findk.paths import ROOT
from findk.settings import Settings
from findk.utils.files import read_json_object
from findk.workflow import cache, client, fork_server, progress, snakemake_compat
from findk.workflow.manifest import OutputDirectory
from findk.workflow.plan import RESULTS_STAGE, Plan, Stage

# Names the file from which a cluster's nodes read the plan, as --config does not reach them intact.
PLAN_FILE_VARIABLE = "FINDK_PLAN"


class Run:
    def __init__(self, workflow: Any, config: Mapping[str, Any], logger: logging.Logger) -> None:
        """Resolve the settings. As another workflow's module, findk reads `config` alone."""
        self.workflow, self.options = workflow, snakemake_compat.parse_options(sys.argv[1:])
        self.is_module = Path(workflow.basedir).resolve() != ROOT
        self.is_on_node = not workflow.is_main_process
        self.has_hooks = not (self.is_module or self.options.no_hooks)
        self.is_cleanup = self.options.unlock or self.options.delete_all_output
        is_executing = not (self.is_on_node or self.options.dry_run)
        use_conda = snakemake_compat.uses_conda(workflow)
        if self.has_hooks:
            os.environ[progress.DEFERRED_MESSAGES_VARIABLE] = "1"
        if is_executing and not use_conda:
            fork_server.start_server()  # now, so that it loads libraries while Snakemake plans
        gc.freeze()  # or collections would traverse all of Snakemake's modules, here and at exit
        gc.set_threshold(100_000)  # parsing the rules makes many objects and no cycles

        self.saved_plan: dict[str, Any] = {}
        if self.is_on_node:
            os.environ.pop(client.ADDRESS_VARIABLE, None)
        if not self.is_module:
            snakemake_compat.stop_forwarding_config(workflow)
            if self.is_on_node:
                self.saved_plan = read_json_object(Path(os.environ.get(PLAN_FILE_VARIABLE, "")))
        self.settings = self._resolve_settings(config)
        self.plan = Plan(self.settings, use_conda, allow_download=is_executing)
        # Absolute, because Snakemake leaves the directory of -d before the exit handlers run.
        self.output = OutputDirectory(self.plan.output_directory.absolute())
        self.messages: list[str] = []
        if self.has_hooks and is_executing:
            show_bar = progress.PROGRESS_BAR_VARIABLE in os.environ
            self.progress = progress.ProgressLogHandler(logger, not self.options.verbose, show_bar)

    def _resolve_settings(self, config: Mapping[str, Any]) -> Settings:
        if self.saved_plan:
            return Settings(**self.saved_plan["settings"])
        if self.is_module:
            return resolve_settings([config])
        standing_files = [ROOT / "config/config.yaml", Path("config/config.yaml")]
        return resolve_settings(
            [
                *(read_yaml(path) for path in standing_files if path.is_file()),
                config,
                *(read_yaml(Path(path)) for path in self.workflow.configfiles),
                *snakemake_compat.parse_config_layers(self.options.config),
            ]
        )

    def plan_stages(self) -> None:
        """Fingerprint the rules, all of which must be defined, and check the output directory."""
        plan = self.plan
        plan.fingerprint_rules(self.workflow.rules, self.saved_plan.get("stages", {}))
        for stage in plan.stages.values():
            if stage.published_files:
                self._guard_published_files(stage)
        if self.is_on_node:
            return
        self.output.check_conflicts(
            [*plan.list_log_names(), f"work/{cache.LISTING_FILE}"], plan.input_paths
        )
        snakemake_compat.reset_mtimes(plan.work_directory)
        if self.options.dry_run:
            return
        if self.output.state_directory.is_dir():
            with self.output.lock_for_run():  # before Snakemake's lock, whose advice is --unlock
                pass
        if self.options.delete_all_output and plan.output_directory.exists():
            print(self.output.back_up_edited_results(), file=sys.stderr)
        elif not self.has_hooks:
            self.start()

    def _guard_published_files(self, stage: Stage) -> None:
        """Add an input function, which Snakemake calls only if the run needs `stage`."""
        name = stage.directory.name
        if not self.is_on_node:
            is_up_to_date = stage.directory.exists() and self.output.is_published(name)
            snakemake_compat.write_rerun_trigger(name, is_up_to_date)

        def check_and_get_trigger(wildcards: object) -> str:
            with exit_on_user_error():
                self.output.check_conflicts(stage.published_files, self.plan.input_paths)
                if stage.name == RESULTS_STAGE and not (self.is_on_node or self.is_cleanup):
                    self.output.check_text_sharing(self.settings.report)
            return str(snakemake_compat.get_rerun_trigger(name))

        stage.rule.set_input(check_and_get_trigger)

    def require_input(self, wildcards: object) -> list[str]:
        """An input function that stops the sample from replacing the user's results."""
        earlier_digest = self.output.read_manifest().input_digest
        has_other_results = earlier_digest not in (None, self.plan.input_file.sha256)
        if has_other_results and not (self.settings.input or self.is_cleanup or self.is_on_node):
            with exit_on_user_error():
                raise UserError(
                    f"The results in {self.settings.output!r} are of your own texts, but input is "
                    "not set. Give the same --config as that run, or put it in "
                    "config/config.yaml. To cluster the sample, set output to another folder."
                )
        return []

    def require_new_input(self, wildcards: object) -> list[str]:
        """An input function that stops the assign target if `new_input` is unset."""
        if not self.settings.new_input:
            sys.exit("findk: The assign target needs texts to place: add --config new_input=FILE.")
        return []

    def start(self) -> None:
        """Lock the output directory until exit, and prepare it and the fork server for the jobs."""
        plan, cleanup = self.plan, ExitStack()
        atexit.register(cleanup.close)
        snakemake_compat.defer_sigterm()
        fork_server.request_preload(plan.list_pending_imports())
        plan_file = self.output.state_directory / "plan.json"
        with exit_on_user_error():
            cleanup.enter_context(self.output.lock_for_run())
            cache.clear_scratch(plan.work_directory)
            self.messages.append(self.output.open_logs(plan.list_log_names()))
            cleanup.callback(self._close_logs)
            saved_plan = {"settings": self.settings.model_dump(), "stages": plan.export_stages()}
            plan_file.write_text(json.dumps(saved_plan))
        os.environ[PLAN_FILE_VARIABLE] = str(plan_file)
        if self.has_hooks:
            snakemake_compat.disable_local_rate_limit(self.workflow)
        else:
            print(*self.messages, file=sys.stderr)

    def _close_logs(self) -> None:
        with suppress(OSError):  # on a full disk they stay open, which loses nothing
            self.output.close_logs()

    def report_success(self) -> None:
        self.progress.print_final_lines([*self.messages, *self.progress.read_job_messages()])

    def report_failure(self) -> None:
        directory = self.plan.output_directory
        lines = [*self.messages, f"findk stopped: {self.progress.read_failure_cause()}"]
        is_published = self.plan.stages[RESULTS_STAGE].directory.exists()
        if (directory / "summary.json").exists() and not is_published:
            lines.append(f"The results in {directory} are still those of an earlier run.")
        self.progress.print_final_lines(lines)
