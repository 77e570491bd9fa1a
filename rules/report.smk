# The clusters -> themes, the tables, the saved model and the report, published as one set.


use rule stage as describe with:
    """Find each cluster's top terms, name, parent and typical texts."""
    input:
        passages=rules.split.output,
        model_selection=rules.fetch_model.output,
        embeddings=rules.embed.output,
        cleaned=rules.clean.output,
        term_matrix=rules.tfidf.output,
        space=rules.space.output,
        k_selection=rules.choose.output,
        clustering=rules.assess.output,
    output:
        declare_directory("describe"),
    params:
        function="findk.describe.descriptions.describe_clusters",
        arguments=Arguments(
            describe_settings=SETTINGS.describe,
            space_settings=SETTINGS.space,
            kmeans_settings=SETTINGS.kmeans,
            score=SETTINGS.choose.score,
            seed=SETTINGS.seed,
            include_text=SETTINGS.report.include_text,
        ),


DESCRIPTIONS = rules.describe.output

if SETTINGS.describe.llm or SETTINGS.describe.llm_replies:

    use rule stage as llm_names with:
        """Name the clusters and their parents with a language model, or by its saved replies."""
        input:
            passages=rules.split.output,
            descriptions=rules.describe.output,
        output:
            declare_directory("llm_names"),
        localrule: True  # the endpoint may be on this machine's loopback interface
        params:
            function="findk.describe.llm_naming.apply_llm_names",
            arguments=Arguments(
                describe_settings=SETTINGS.describe,
                include_text=SETTINGS.report.include_text,
                cache_path=PLAN.output_directory / ".findk" / "llm-replies.json",
            ),

    DESCRIPTIONS = rules.llm_names.output


use rule stage as read_codebook with:
    """Read the user's codebooks."""
    output:
        declare_directory("read_codebook"),
    params:
        function="findk.workflow.stages.read_codebooks",
        arguments=Arguments(
            sources=[PLAN.track_file(path, "codebook") for path in SETTINGS.codebook_paths]
        ),


use rule stage as code with:
    """Give each record its themes: by the codebook, or else by its cluster."""
    input:
        corpus=rules.ingest.output,
        passages=rules.split.output,
        model_selection=rules.fetch_model.output,
        embeddings=rules.embed.output,
        cleaned=rules.clean.output,
        term_matrix=rules.tfidf.output,
        space=rules.space.output,
        clustering=rules.assess.output,
        descriptions=DESCRIPTIONS,
        codebooks=rules.read_codebook.output if SETTINGS.codebook else [],
    output:
        declare_directory("code"),
    threads: ALL_CORES // 2 if SETTINGS.codebook else 1
    resources:
        mem_mb=PLAN.estimate_memory(10, extra_mb=1500 if SETTINGS.codebook else 0),
    params:
        function="findk.codebook.assignment.assign_themes",
        arguments=Arguments(
            describe_settings=SETTINGS.describe,
            names=SETTINGS.report.names,
            space_settings=SETTINGS.space,
            seed=SETTINGS.seed,
        ),


use rule stage as compare with:
    """Cross-tabulate the themes with the columns that the user named."""
    input:
        corpus=rules.ingest.output,
        term_matrix=rules.tfidf.output,
        clustering=rules.assess.output,
        assignments=rules.code.output,
    output:
        declare_directory("compare"),
    params:
        function="findk.statistics.crosstab.compare_columns",
        arguments=Arguments(
            label_column=SETTINGS.label_column,
            columns=SETTINGS.report.columns,
            date_column=SETTINGS.report.date_column,
        ),
        preload=["sklearn.metrics"] if SETTINGS.label_column else [],


use rule stage as model with:
    """Save what the assign target needs."""
    input:
        corpus=rules.ingest.output,
        passages=rules.split.output,
        model_selection=rules.fetch_model.output,
        embeddings=rules.embed.output,
        cleaned=rules.clean.output,
        term_matrix=rules.tfidf.output,
        space=rules.space.output,
        clustering=rules.assess.output,
        assignments=rules.code.output,
    output:
        declare_directory("model"),
    params:
        function="findk.model.persistence.save_model",
        arguments=Arguments(),


use rule stage as layout with:
    """Lay out a sample of the documents in two dimensions."""
    input:
        space=rules.space.output,
        clustering=rules.assess.output,
    output:
        declare_directory("layout"),
    params:
        function="findk.report.layout.compute_layout",
        arguments=Arguments(seed=SETTINGS.seed),


use rule stage as figures with:
    """Plot the scores and the clusters."""
    input:
        k_selection=rules.choose.output,
        clustering=rules.assess.output,
        descriptions=DESCRIPTIONS,
        layout=rules.layout.output,
    output:
        declare_directory("figures"),
    params:
        function="findk.report.figures.draw_figures",
        arguments=Arguments(names=SETTINGS.report.names),


use rule stage as data with:
    """Write the texts as read, their matrix and the clusters' centroids."""
    input:
        corpus=rules.ingest.output,
        term_matrix=rules.tfidf.output,
        clustering=rules.assess.output,
    output:
        declare_directory("data"),
    params:
        function="findk.export.matrices.write_data",
        arguments=Arguments(),


# The fields of findk.results.Results.
RESULTS = dict(
    corpus=rules.ingest.output,
    passages=rules.split.output,
    model_selection=rules.fetch_model.output,
    cleaned=rules.clean.output,
    term_matrix=rules.tfidf.output,
    k_selection=rules.choose.output,
    clustering=rules.assess.output,
    descriptions=DESCRIPTIONS,
    assignments=rules.code.output,
    comparisons=rules.compare.output,
)


use rule stage as tables with:
    """Write the tables of records, themes and clusters."""
    input:
        **RESULTS,
    output:
        declare_directory("tables"),
    threads: ALL_CORES // 2
    resources:
        mem_mb=PLAN.estimate_memory(14),
    params:
        function="findk.export.tables.write_tables",
        arguments=Arguments(),


use rule stage as report with:
    """Write the HTML report."""
    input:
        **RESULTS,
        layout=rules.layout.output,
    output:
        declare_directory("report"),
    params:
        function="findk.report.html.write_report",
        arguments=Arguments(**PLAN.shared_arguments),


FIGURES = ["score", "silhouette", "within_cluster_sum_of_squares", "cluster_silhouettes", "map"]
FIGURES += ["over_time"] if SETTINGS.report.date_column else []
OPTIONAL_TABLES = {
    "passages.csv": SETTINGS.unit != "text",
    "to_code.csv": SETTINGS.codebook,
    "cross_table.csv": SETTINGS.label_column,
}


use rule stage as publish with:
    """Replace the results in the output directory, as one set."""
    input:
        **RESULTS,
        parts=[
            rules.data.output,
            rules.tables.output,
            rules.model.output,
            rules.figures.output,
            rules.report.output,
        ],
    output:
        declare_directory("publish"),
        report(
            declare_results("report.html", "themes.csv", "clusters.csv", "silhouette.csv"),
            category="findk",
        ),
        declare_results(
            "assignments.csv", "assignments.parquet", "labels.parquet", "comparisons.csv"
        ),
        declare_results(*(name for name, is_written in OPTIONAL_TABLES.items() if is_written)),
        declare_results("corpus.parquet", "centres.csv", "tfidf/matrix.npz", "tfidf/terms.txt"),
        declare_results("model/arrays.npz", "model/vectoriser.json", "model/model.json"),
        declare_results(*expand("figures/{name}.svg", name=FIGURES)),
        declare_results("config.yaml", "summary.json"),
    localrule: True
    params:
        function="findk.export.summary.gather_results",
        arguments=Arguments(**PLAN.shared_arguments),
