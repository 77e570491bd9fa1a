# The targets that are requested by name: files to share, exports, and themes for new texts.


use rule stage as workbook with:
    """Write one Excel workbook to share."""
    input:
        **RESULTS,
        published=rules.publish.output[0],
    output:
        declare_directory("workbook"),
        declare_results("results.xlsx"),
    resources:
        mem_mb=PLAN.estimate_memory(14),
    params:
        function="findk.export.workbook.write_workbook",
        arguments=Arguments(**PLAN.shared_arguments),


use rule stage as bundle with:
    """Zip the report and the tables with all that reproduces them."""
    input:
        **RESULTS,
        report_files=[rules.figures.output, rules.report.output],
        published=rules.publish.output[0],
    output:
        declare_directory("bundle"),
        declare_results("bundle.zip"),
    resources:
        mem_mb=PLAN.estimate_memory(14),
    params:
        function="findk.export.bundle.write_bundle",
        arguments=Arguments(**PLAN.shared_arguments, include_corpus=SETTINGS.bundle.include_corpus),


use rule stage as verify with:
    """Compare these results with those that the config came with."""
    input:
        **RESULTS,
        published=rules.publish.output[0],
    output:
        declare_directory("verify"),
    params:
        function="findk.export.reproduction.verify_results",
        arguments=Arguments(**PLAN.shared_arguments, reproduces=SETTINGS.reproduces),


use rule stage as matrix with:
    """Export the term-document matrix in Matrix Market format."""
    input:
        corpus=rules.ingest.output,
        passages=rules.split.output,
        term_matrix=rules.tfidf.output,
    output:
        declare_directory("matrix"),
        declare_results(
            *expand("term_document/{name}", name=["matrix.mtx", "terms.csv", "documents.csv"])
        ),
    params:
        function="findk.export.matrices.export_matrix",
        arguments=Arguments(),


use rule stage as distances with:
    """Export the Euclidean distance matrix."""
    input:
        corpus=rules.ingest.output,
        passages=rules.split.output,
        term_matrix=rules.tfidf.output,
    output:
        declare_directory("distances"),
        declare_results("distances.csv"),
    resources:
        mem_mb=PLAN.estimate_memory(4, extra_mb=1000),
    params:
        function="findk.export.matrices.export_distances",
        arguments=Arguments(),


# Without an input, the saved model is used as it is, and the read settings describe new_input.
# With one they describe that input, and its results are brought up to date first.
MODEL_DIRECTORY = PLAN.output_directory / "model"
USE_SAVED_MODEL = not SETTINGS.input and (MODEL_DIRECTORY / "model.json").is_file()


use rule stage as assign with:
    """Assign new_input to the existing themes, without refitting."""
    input:
        RUN.require_new_input,
        published=[] if USE_SAVED_MODEL else rules.publish.output[0],
    output:
        declare_directory("assign"),
        declare_results("new_assignments.csv"),
    threads: ALL_CORES
    resources:
        mem_mb=PLAN.estimate_memory(14, extra_mb=1500),
    params:
        function="findk.export.new_assignments.assign_new_texts",
        arguments=Arguments(
            new_input=SETTINGS.new_input and PLAN.track_file(SETTINGS.new_input, "new_input"),
            model_directory=MODEL_DIRECTORY,
            saved_model=USE_SAVED_MODEL and PLAN.track_file(MODEL_DIRECTORY, "model"),
            read_settings=SETTINGS.read_settings if USE_SAVED_MODEL else {},
            meaning=SETTINGS.meaning,
        ),
